#include "formats/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_NAME = 24, /* A name keeps this many characters, however wide the figures are. */
    NAME_END = 8,    /* A cut name keeps this many of its last, which hold its arity and mode. */
};

static const char ellipsis[] = "...";

void add_row(table *t, char *name, const char *remark)
{
    if ((t->count & (t->count + 1)) == 0) {
        t->rows = resized_array(t->rows, 2 * t->count + 1, sizeof *t->rows);
    }
    table_row *row = &t->rows[t->count++];
    *row = (table_row){.remark = remark};
    row->name = must(name);
}

void add_cell(table *t, const char *format, ...)
{
    table_row *row = &t->rows[t->count - 1];
    va_list list;
    va_start(list, format);
    vsnprintf(row->cells[row->count++], sizeof *row->cells, format, list);
    va_end(list);
}

/* Where the text goes on after this many UTF-8 characters, or its end. */
static const char *after_characters(const char *text, size_t count)
{
    for (; *text != '\0' && count > 0; count--) {
        do {
            text++;
        } while ((*text & 0xc0) == 0x80);
    }
    return text;
}

/* Returns whether the name was cut. */
static bool print_name(const char *name, size_t room)
{
    if (*after_characters(name, room) == '\0') {
        print("%s", name);
        return false;
    }
    const char *end = name;
    for (const char *ahead = after_characters(name, NAME_END); *ahead != '\0';
         ahead = after_characters(ahead, 1)) {
        end = after_characters(end, 1);
    }
    const char *cut = after_characters(name, room - NAME_END - strlen(ellipsis));
    print("%.*s%s%s", (int)(cut - name), name, ellipsis, end);
    return true;
}

static int width_of(const table *t, size_t column)
{
    size_t width = 0;
    for (size_t i = 1; i < t->count; i++) {
        const size_t size = strlen(t->rows[i].cells[column]);
        width = size > width ? size : width;
    }
    const size_t heading = strlen(t->rows->cells[column]);
    return (int)(width > 0 && heading > width ? heading : width);
}

void print_table(table *t)
{
    int widths[MOST_COLUMNS];
    bool any_cut = false;
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        widths[column] = width_of(t, column);
    }
    for (table_row *row = t->rows; row < t->rows + t->count; row++) {
        int room = LINE_WIDTH - (int)strlen(row->remark);
        for (size_t column = 0; column < MOST_COLUMNS; column++) {
            room -= widths[column] > 0 ? print("%*s  ", widths[column], row->cells[column]) : 0;
        }
        any_cut |= print_name(row->name, (size_t)(room > LEAST_NAME ? room : LEAST_NAME));
        print("%s\n", row->remark);
        free(row->name);
    }
    if (any_cut) {
        print("Long names are cut at \"...\"; --json has them whole.\n");
    }
    free(t->rows);
}
