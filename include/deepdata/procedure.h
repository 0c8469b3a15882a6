/* Finding a procedure by name. docs/show.md says which names work. */
#ifndef DEEPDATA_PROCEDURE_H
#define DEEPDATA_PROCEDURE_H

#include "report.h"

/* What a name stands for. */
typedef enum {
    DD_NAMES_NOTHING,
    DD_NAMES_UNUSED,  /* Procedures that are linked, of which none ran. */
    DD_NAMES_ONE,     /* One procedure that ran. */
    DD_NAMES_FAMILY,  /* Several that ran and share the name, such as the modes of a predicate. */
    DD_NAMES_SEVERAL, /* It lacks its module, and procedures of several modules ran. */
} dd_naming;

typedef struct {
    uint32_t proc;    /* The id of its PS. */
    const char *name; /* Escaped, and spelled so that it stands for no other candidate. */
    const char *file; /* Escaped. */
    uint64_t line;
    DD_RESERVED(4, 4);
} dd_candidate;

/* These hold no pointer into the profile. */
typedef struct {
    dd_naming naming;
    dd_candidate *items; /* Sorted by name. If any ran, the rest are left out. */
    size_t count;
    char *text; /* The library's store for the strings. */
    DD_RESERVED(4, 4);
} dd_candidates;

/* Lists the procedures that `name` may stand for. It returns DD_OK even if there are none. Always
 * call dd_candidates_free afterwards. */
DD_API dd_status dd_find_procedures(const dd_profile *profile, const char *name,
                                    dd_candidates *candidates, const dd_options *options);
DD_API void dd_candidates_free(dd_candidates *candidates);

#endif
