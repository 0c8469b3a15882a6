/* The rows of `compare`: which procedures cost more or less than they did. */
#ifndef CLI_FORMATS_CHANGES_H
#define CLI_FORMATS_CHANGES_H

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
    bool in_microseconds;       /* The metric is quanta, and they differ in length. */
    double microseconds[SIDES]; /* Of one quantum. */
    const dd_build_rows *rows;
    size_t count; /* How many changed. */
} changes;

/* Puts the rows that changed first, with the largest change at the top, and counts them. */
void sort_changes(changes *c);

uint64_t whole_of(const changes *c, size_t side);

/* The name of what the figures count. */
const char *unit_of(const changes *c);

/* Growth from nothing is more than any percentage. */
double percent_change(uint64_t before, uint64_t after);

/* Prints the change in the whole, and then the first rows. */
void print_changes(const changes *c, size_t listed);

json_t *change_json(uint64_t before, uint64_t after);
json_t *changes_json(const changes *c, size_t listed);

#endif
