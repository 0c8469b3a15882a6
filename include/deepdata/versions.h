/* The versions of Deep.data that these headers know, and how they differ. See spec/format.md. */
#ifndef DEEPDATA_VERSIONS_H
#define DEEPDATA_VERSIONS_H

/* Each number from the oldest to the newest is a version. */
#define DD_OLDEST_FORMAT 8
#define DD_NEWEST_FORMAT 9
#define DD_FORMAT_CHOICES "8|9"

/* The first version in which a call site has a file of its own. */
#define DD_FORMAT_WITH_SITE_FILES 9

/* The fields that end a CSS, in file order. A row has the member of dd_css, which is also its key
 * in the text form; that name in capitals; `number` or `string`; the first version that has it; and
 * its name for a reader. In an earlier version the member is 0 or empty. */
#define DD_CSS_FIELDS(X)                                                                           \
    X(file, FILE, string, DD_FORMAT_WITH_SITE_FILES, "file")                                       \
    X(line, LINE, number, DD_OLDEST_FORMAT, "line")                                                \
    X(goal_path, GOAL_PATH, string, DD_OLDEST_FORMAT, "goal path")

#endif
