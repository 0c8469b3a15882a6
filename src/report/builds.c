/* Sets the costs of two builds side by side. report/pairing.c says which procedures are the same.
 */
#include "deepdata/builds.h"

#include "data/label.h"
#include "report/kin.h"
#include "report/names.h"
#include "report/tally.h"

static dd_status match_builds(dd_task *task, const dd_profile *before, const dd_profile *after,
                              dd_match_found *found, void *context)
{
    dd_kin kin = dd_gather_kin(task, before, after);
    dd_pair_kin(task, &kin);
    uint32_t *earlier = dd_alloc(task, (size_t)kin.count + 1, sizeof *earlier); /* By pair. */
    for (uint32_t i = 0; i < kin.count; i++) {
        const dd_relative *r = &kin.all[i];
        if (dd_build_of(&kin, i) == DD_BEFORE) {
            earlier[r->pair] = i;
        } else if (r->pair != 0) {
            found(context, &kin.all[earlier[r->pair]].ps->label, &r->ps->label);
        }
    }
    return DD_OK;
}

dd_status dd_match_builds(const dd_profile *before, const dd_profile *after, dd_match_found *found,
                          void *context, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, match_builds(task, before, after, found, context));
}

/* Row 0 takes the procedures that never ran. */
typedef struct {
    dd_task *task;
    dd_kin kin;
    uint32_t *row_of; /* By index in `kin`, plus 1. So each build's part is by PS. */
    dd_build_row *rows;
    uint32_t row_count;
    dd_output names;
} comparer;

/* By index in `kin`. */
static bool *find_those_that_ran(const comparer *c)
{
    bool *ran = dd_alloc(c->task, c->kin.count, sizeof *ran);
    for (size_t build = 0; build < DD_BUILDS; build++) {
        const dd_profile *p = c->kin.profiles[build];
        for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
            ran[dd_kin_index(&c->kin, build, p->pd[pd].ps)] = true;
        }
    }
    return ran;
}

/* By family, a bit for each build in which an unpaired member ran. */
static uint8_t *find_leftovers(const comparer *c, const bool *ran)
{
    uint8_t *builds = dd_alloc(c->task, c->kin.count, sizeof *builds);
    for (uint32_t i = 0; i < c->kin.count; i++) {
        const dd_relative *r = &c->kin.all[i];
        if (ran[i] && r->pair == 0 && !dd_is_placeholder(&r->ps->label)) {
            builds[r->family] |= (uint8_t)(1U << dd_build_of(&c->kin, i));
        }
    }
    return builds;
}

static void append_source_name(dd_output *out, const dd_relative *r)
{
    const dd_label *label = &r->ps->label;
    if (dd_is_made_up(&r->origin)) {
        dd_append(out, dd_bytes_of(dd_name_from(label->module).text));
        dd_append(out, dd_bytes_of(r->origin.lambda == DD_LAMBDA_OF_FILE ? ".lambda_" : "."));
        dd_append(out, dd_bytes_of(dd_name_from(r->origin.source).text));
        dd_append(out, dd_bytes_of(r->origin.lambda == DD_LAMBDA_OF_PROCEDURE ? " lambda" : ""));
    } else {
        dd_append(out, dd_bytes_of(dd_name_of(label).text));
    }
    dd_append_byte(out, 0);
}

static uint32_t add_row(comparer *c, const dd_relative *r, bool is_sum)
{
    c->rows = dd_grow(c->task, c->rows, (size_t)c->row_count + 1, sizeof *c->rows);
    c->rows[c->row_count] = (dd_build_row){.is_sum = is_sum};
    if (is_sum) {
        append_source_name(&c->names, r);
    }
    return c->row_count++;
}

/* Leftovers that ran in only one build need no sum, since none of them can have a partner that
 * ran. */
static void assign_rows(comparer *c)
{
    const bool *ran = find_those_that_ran(c);
    const uint8_t *leftovers = find_leftovers(c, ran);
    uint32_t *of_pair = dd_alloc(c->task, (size_t)c->kin.count + 1, sizeof *of_pair);
    uint32_t *of_family = dd_alloc(c->task, c->kin.count, sizeof *of_family);
    add_row(c, NULL, false);
    for (uint32_t i = 0; i < c->kin.count; i++) {
        const dd_relative *r = &c->kin.all[i];
        const bool is_sum = r->pair == 0 && leftovers[r->family] == (1U << DD_BUILDS) - 1;
        uint32_t alone = 0;
        uint32_t *row = is_sum ? &of_family[r->family] : r->pair != 0 ? &of_pair[r->pair] : &alone;
        if (ran[i]) {
            *row = *row != 0 ? *row : add_row(c, r, is_sum);
            c->row_of[i + 1] = *row;
            c->rows[*row].procs[dd_build_of(&c->kin, i)]++;
        }
    }
}

static dd_tally *tally_build(const comparer *c, size_t build, dd_cost *whole)
{
    const dd_profile *p = c->kin.profiles[build];
    const uint32_t *row_of = c->row_of + dd_kin_index(&c->kin, build, 1);
    dd_tally *tallies = dd_alloc(c->task, c->row_count, sizeof *tallies);
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        tallies[row_of[ps]].label = &p->ps[ps].label;
        c->rows[row_of[ps]].of[build] = &tallies[row_of[ps]];
    }
    *whole = dd_tally_rows(c->task, p, row_of, tallies, c->row_count);
    return tallies;
}

static dd_status compare_builds(dd_task *task, const dd_profile *before, const dd_profile *after,
                                dd_build_rows *result)
{
    comparer c = {.task = task, .kin = dd_gather_kin(task, before, after), .names.task = task};
    dd_pair_kin(task, &c.kin);
    c.row_of = dd_alloc(task, (size_t)c.kin.count + 1, sizeof *c.row_of);
    assign_rows(&c);
    dd_build_rows made = {.items = c.rows, .count = c.row_count - 1, .names = (char *)c.names.data};
    for (size_t build = 0; build < DD_BUILDS; build++) {
        made.tallies[build] = tally_build(&c, build, &made.whole[build]);
    }
    const char *name = made.names;
    for (size_t i = 0; i < made.count; i++) {
        made.items[i] = c.rows[i + 1];
        if (made.items[i].is_sum) {
            made.items[i].source = name;
            name += strlen(name) + 1;
        }
    }
    dd_keep(made.items);
    dd_keep(made.names);
    dd_keep(made.tallies[DD_BEFORE]);
    dd_keep(made.tallies[DD_AFTER]);
    *result = made;
    return DD_OK;
}

dd_status dd_compare_builds(const dd_profile *before, const dd_profile *after, dd_build_rows *rows,
                            const dd_options *options)
{
    *rows = (dd_build_rows){0};
    DD_RETURN_AS_TASK(options, NULL, compare_builds(task, before, after, rows));
}

void dd_build_rows_free(dd_build_rows *rows)
{
    dd_free(rows->items);
    dd_free(rows->names);
    dd_free(rows->tallies[DD_BEFORE]);
    dd_free(rows->tallies[DD_AFTER]);
    *rows = (dd_build_rows){0};
}
