#include "formats/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/table.h"

static uint64_t in_units(const changes *c, size_t side, const dd_cost *cost)
{
    const uint64_t count = cost->of[c->metric];
    return c->in_microseconds ? (uint64_t)((double)count * c->microseconds[side] + 0.5) : count;
}

uint64_t whole_of(const changes *c, size_t side)
{
    return in_units(c, side, &c->rows->whole[side]);
}

const char *unit_of(const changes *c)
{
    return c->in_microseconds ? "microseconds" : dd_metric_name(c->metric);
}

static uint64_t cost_of(const changes *c, const dd_build_row *x, size_t side, bool total)
{
    const dd_tally *row = x->of[side];
    return row == NULL ? 0 : in_units(c, side, total ? &row->total : &row->own);
}

static int64_t growth(const changes *c, const dd_build_row *x, bool total)
{
    return (int64_t)(cost_of(c, x, NEW, total) - cost_of(c, x, OLD, total));
}

static char *name_in(const dd_build_row *x, size_t side)
{
    return x->is_sum ? must(strdup(x->source)) : name_of(x->of[side]->label);
}

static char *latest_name(const dd_build_row *x)
{
    return name_in(x, x->of[NEW] != NULL ? NEW : OLD);
}

typedef struct {
    dd_build_row row;
    intmax_t sizes[2]; /* Of the change that ranks the rows, and of the other. */
    size_t place;
} ranked_change;

/* The largest change in either direction comes first. */
static int compare_changes(const void *a, const void *b)
{
    const ranked_change *x = a;
    const ranked_change *y = b;
    const intmax_t order =
        x->sizes[0] != y->sizes[0] ? y->sizes[0] - x->sizes[0] : y->sizes[1] - x->sizes[1];
    if (order != 0) {
        return order > 0 ? 1 : -1;
    }
    char *names[] = {latest_name(&x->row), latest_name(&y->row)};
    const int by_name = strcmp(names[0], names[1]);
    free(names[0]);
    free(names[1]);
    return by_name != 0 ? by_name : (x->place > y->place) - (x->place < y->place);
}

void sort_changes(changes *c)
{
    dd_build_row *rows = c->rows->items;
    for (size_t i = 0; i < c->rows->count; i++) {
        const dd_build_row x = rows[i];
        if (growth(c, &x, false) != 0 || growth(c, &x, true) != 0) {
            rows[i] = rows[c->count];
            rows[c->count++] = x;
        }
    }
    ranked_change *ranked = resized_array(NULL, c->count + 1, sizeof *ranked);
    for (size_t i = 0; i < c->count; i++) {
        ranked[i] = (ranked_change){
            rows[i],
            {imaxabs(growth(c, &rows[i], c->by_total)), imaxabs(growth(c, &rows[i], !c->by_total))},
            i};
    }
    qsort(ranked, c->count, sizeof *ranked, compare_changes);
    for (size_t i = 0; i < c->count; i++) {
        rows[i] = ranked[i].row;
    }
    free(ranked);
}

double percent_change(uint64_t before, uint64_t after)
{
    return before == after ? 0
           : before == 0   ? INFINITY
                           : (double)(int64_t)(after - before) * 100 / (double)before;
}

static phrase signed_number(int64_t number)
{
    phrase text;
    snprintf(text.text, sizeof text.text, "%s%.30s",
             number > 0   ? "+"
             : number < 0 ? "-"
                          : "",
             grouped((uint64_t)imaxabs(number)).text);
    return text;
}

static phrase signed_percent(uint64_t before, uint64_t after, int decimals)
{
    phrase text = {"new"};
    if (before > 0 || after == 0) {
        snprintf(text.text, sizeof text.text, "%+.*f%%", decimals, percent_change(before, after));
    }
    return text;
}

static void add_change_row(table *t, const changes *c, const dd_build_row *x)
{
    const uint64_t before = cost_of(c, x, OLD, c->by_total);
    const uint64_t after = cost_of(c, x, NEW, c->by_total);
    add_row(t, latest_name(x),
            x->is_sum            ? " (sum)"
            : x->of[OLD] == NULL ? " (new only)"
            : x->of[NEW] == NULL ? " (old only)"
                                 : "");
    add_cell(t, "%s", grouped(before).text);
    add_cell(t, "%s", grouped(after).text);
    add_cell(t, "%s", signed_number(growth(c, x, c->by_total)).text);
    add_cell(t, "%s", signed_percent(before, after, 1).text);
    add_cell(t, "%s", signed_number(growth(c, x, !c->by_total)).text);
}

void print_changes(const changes *c, size_t listed)
{
    const uint64_t before = whole_of(c, OLD);
    const uint64_t after = whole_of(c, NEW);
    print("%s in all: %s before, %s now, %s (%s)\n", unit_of(c), grouped(before).text,
          grouped(after).text, signed_number((int64_t)(after - before)).text,
          signed_percent(before, after, 2).text);
    if (listed == 0) {
        return;
    }
    table t = {0};
    add_row(&t, strdup("procedure"), "");
    add_cell(&t, "old %s", c->by_total ? "total" : "own");
    add_cell(&t, "new %s", c->by_total ? "total" : "own");
    add_cell(&t, "change");
    add_cell(&t, "%s", "");
    add_cell(&t, "in %s", c->by_total ? "own" : "total");
    bool has_sum = false;
    for (size_t i = 0; i < listed; i++) {
        add_change_row(&t, c, &c->rows->items[i]);
        has_sum |= c->rows->items[i].is_sum;
    }
    print_table(&t);
    if (has_sum) {
        print("(sum) adds up the copies or lambdas that could not be paired one by one.\n");
    }
    print("%zu of %zu changed procedures shown%s\n", listed, c->count,
          listed < c->count ? "; --limit 0 lists all" : "");
}

json_t *change_json(uint64_t before, uint64_t after)
{
    return json_pack("{sI sI sI so}", "old", (json_int_t)before, "new", (json_int_t)after, "change",
                     (json_int_t)(after - before), "percent",
                     before > 0 || after == 0 ? json_real(percent_change(before, after))
                                              : json_null());
}

static json_t *name_json(const dd_build_row *x, size_t side)
{
    char *name = x->of[side] != NULL ? name_in(x, side) : NULL;
    json_t *value = name != NULL ? json_string(name) : json_null();
    free(name);
    return value;
}

static json_t *sum_json(const dd_build_row *x)
{
    return x->is_sum ? json_pack("{sI sI}", "old", (json_int_t)x->procs[OLD], "new",
                                 (json_int_t)x->procs[NEW])
                     : json_null();
}

static json_t *procedure_json(const changes *c, const dd_build_row *x)
{
    const dd_tally *before = x->of[OLD];
    const dd_tally *after = x->of[NEW];
    return json_pack(
        "{so so so so so so so}", "name", name_json(x, after != NULL ? NEW : OLD), "old_name",
        name_json(x, OLD), "new_name", name_json(x, NEW), "sum", sum_json(x), "own",
        change_json(cost_of(c, x, OLD, false), cost_of(c, x, NEW, false)), "total",
        change_json(cost_of(c, x, OLD, true), cost_of(c, x, NEW, true)), "calls",
        change_json(before != NULL ? before->calls : 0, after != NULL ? after->calls : 0));
}

json_t *changes_json(const changes *c, size_t listed)
{
    json_t *procedures = json_array();
    for (size_t i = 0; i < listed; i++) {
        json_array_append_new(procedures, procedure_json(c, &c->rows->items[i]));
    }
    return procedures;
}
