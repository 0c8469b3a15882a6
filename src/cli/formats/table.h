/* A table whose rows are one line each: columns of figures, and then a name that is cut to fit. */
#ifndef CLI_FORMATS_TABLE_H
#define CLI_FORMATS_TABLE_H

#include "cli.h"

enum {
    MOST_COLUMNS = 12,
    LINE_WIDTH = 100
};

typedef struct {
    char cells[MOST_COLUMNS][32];
    size_t count;
    char *name;         /* It is escaped already. */
    const char *remark; /* It follows the name, and is never cut. */
} table_row;

/* The first row is the heading. */
typedef struct {
    table_row *rows;
    size_t count;
} table;

/* Starts a row. The table takes over `name`, and frees it. */
void add_row(table *t, char *name, const char *remark);

/* Adds a cell to the last row. */
__attribute__((format(printf, 2, 3))) void add_cell(table *t, const char *format, ...);

/* Prints the table and frees it. A column with nothing below its heading is left out. */
void print_table(table *t);

#endif
