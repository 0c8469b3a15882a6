/* The rows of `compare`: which procedures cost more or less than they did. */
#ifndef CLI_CHANGES_H
#define CLI_CHANGES_H

#include <jansson.h>

#include "cli.h"

enum {
    OLD,
    NEW,
    SIDES
};

typedef struct {
    dd_metric metric;
    bool by_total;
    dd_build_rows rows; /* Those that changed come first, with the largest change at the top. */
    size_t count;       /* How many changed. */
} changes;

/* `metric` and `by_total` must be set. Always free `rows` afterwards. */
dd_status find_changes(changes *c, const dd_profile *before, const dd_profile *after,
                       const dd_options *options);

/* Growth from nothing is more than any percentage. */
double percent_change(uint64_t before, uint64_t after);

/* Prints the change in the whole, and then the first rows. */
void print_changes(const changes *c, size_t listed);

json_t *change_json(uint64_t before, uint64_t after);
json_t *changes_json(const changes *c, size_t listed);

#endif
