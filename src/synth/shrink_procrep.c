/* Dropping a procrep's modules, bodies, goals and variables. */
#include "synth/revision.h"
#include "synth/shrink.h"

static size_t count_modules(dd_specimen *s)
{
    return s->procrep.used.modules;
}

static void drop_modules(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_append(out, dd_slice(s->bytes, 0, s->procrep.modules[range.start].offset - 1));
    dd_append(out, dd_after(s->bytes, s->procrep.modules[range.end - 1].end));
}

static size_t count_bodies(dd_specimen *s)
{
    return s->procrep.used.bodies;
}

static void drop_bodies(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_parts parts = dd_parts_of(s);
    for (size_t i = range.start; i < range.end; i++) {
        const dd_body *body = &s->procrep.bodies[i];
        dd_cut_out(&parts, (dd_place){body->offset - 1, body->end - body->offset + 1}, out);
    }
    dd_copy_rest(&parts, out);
}

static size_t count_goals(dd_specimen *s)
{
    return s->procrep.used.goals;
}

/* Returns a revision for each body. Hoisting takes only the first goal of the range. */
static dd_revision *revise(dd_task *task, const dd_procrep *procrep, dd_range range, bool hoists)
{
    dd_revision *all = dd_alloc(task, procrep->used.bodies, sizeof *all);
    const uint32_t first = (uint32_t)range.start;
    const uint32_t end = hoists ? first + 1 : (uint32_t)range.end;
    for (uint32_t i = 0; i < procrep->used.bodies; i++) {
        const dd_body *body = &procrep->bodies[i];
        if (first < dd_run_end(body->goals) && body->goals.first < end) {
            all[i] = (dd_revision){task, procrep, .body = body};
            hoists ? dd_hoist_goal(&all[i], first) : dd_drop_goals(&all[i], first, end);
        }
    }
    return all;
}

/* Writes the revised procrep, or the profile that matches it. */
static void append_revised(const dd_specimen *s, dd_range range, bool hoists, dd_output *out)
{
    if (!s->is_procrep) {
        dd_pair pair;
        if (dd_open_pair(s->task, s->bytes, s->partner->bytes, &pair) == DD_PAIR_MATCHES) {
            dd_append_refitted(out, &pair, revise(s->task, &pair.procrep, range, hoists));
        }
        return;
    }
    dd_revision *all = revise(s->task, &s->procrep, range, hoists);
    dd_parts parts = dd_parts_of(s);
    for (uint32_t i = 0; i < s->procrep.used.bodies; i++) {
        if (all[i].body != NULL) {
            dd_cut_out(&parts,
                       (dd_place){all[i].body->block, all[i].body->end - all[i].body->block}, out);
            dd_append_revision(out, &all[i]);
        }
    }
    dd_copy_rest(&parts, out);
}

static void drop_goals(const dd_specimen *s, dd_range range, dd_output *out)
{
    append_revised(s, range, false, out);
}

static void hoist_goal(const dd_specimen *s, dd_range range, dd_output *out)
{
    append_revised(s, range, true, out);
}

/* The rest works on fields, so it also suits a body that does not decode to its end. An item is a
 * stretch from one field up to another. A function of this type finds the items of one part, and
 * with an `out`, cuts those that are in the range. It returns how many there are. */
typedef size_t item_cutter(dd_parts *parts, size_t before, dd_range range, dd_output *out);

static size_t cut_items(const dd_specimen *s, item_cutter *cut, dd_range range, dd_output *out)
{
    size_t count = 0;
    dd_parts parts = dd_parts_of(s);
    while (s->is_procrep && dd_next_part(&parts)) {
        count += cut(&parts, count, range, out);
    }
    if (out != NULL) {
        dd_copy_rest(&parts, out);
    }
    return count;
}

static void cut_between(dd_parts *parts, size_t from, size_t to, dd_output *out)
{
    const size_t start = parts->fields[from].place.offset;
    dd_cut_out(parts, (dd_place){start, dd_place_end(parts->fields[to - 1].place) - start}, out);
}

/* A fault stops the decoder before the open goals end, so those before it can simply be cut. */
static size_t cut_early_goals(dd_parts *parts, size_t before, dd_range range, dd_output *out)
{
    size_t count = 0;
    for (size_t i = 0, last = 0;
         i < parts->field_count && dd_place_end(parts->place) < dd_place_end(parts->block); i++) {
        if (parts->fields[i].field == FIELD_GOAL) {
            if (last != 0 && dd_in_range(range, before + count++)) {
                cut_between(parts, last, i, out);
            }
            last = i;
        }
    }
    return count;
}

/* A body's table of variables is its first list, after its block's size, its file and its flags. */
static size_t cut_variables(dd_parts *parts, size_t before, dd_range range, dd_output *out)
{
    enum {
        FLAGS = 2,
        LIST,
        FIRST_ITEM
    };
    const dd_span *f = parts->fields;
    if (parts->field_count <= FIRST_ITEM ||
        (f[FLAGS].field != FIELD_WIDTH &&
         (f[FLAGS].field != FIELD_TABLE_FLAGS || (f[FLAGS].value & DD_HAS_TABLE) == 0))) {
        return 0;
    }
    const size_t each =
        f[FLAGS].field == FIELD_TABLE_FLAGS && (f[FLAGS].value & DD_TYPED_TABLE) != 0 ? 3 : 2;
    const size_t count = dd_min((size_t)f[LIST].value, (parts->field_count - FIRST_ITEM) / each);
    const size_t start = dd_max(range.start, before) - before;
    const size_t end = dd_min(dd_max(range.end, before) - before, count);
    if (start < end) {
        const uint64_t left = f[LIST].value - (end - start);
        dd_cut_out(parts, f[LIST].place, out);
        f[LIST].encoding == DD_NUMBER ? dd_append_number(out, left)
                                      : dd_append_big_endian(out, f[LIST].place.size, left);
        cut_between(parts, FIRST_ITEM + start * each, FIRST_ITEM + end * each, out);
    }
    return count;
}

static size_t count_early_goals(dd_specimen *s)
{
    return cut_items(s, cut_early_goals, (dd_range){0, 0}, NULL);
}

static void drop_early_goals(const dd_specimen *s, dd_range range, dd_output *out)
{
    cut_items(s, cut_early_goals, range, out);
}

static size_t count_variables(dd_specimen *s)
{
    return cut_items(s, cut_variables, (dd_range){0, 0}, NULL);
}

static void drop_variables(const dd_specimen *s, dd_range range, dd_output *out)
{
    cut_items(s, cut_variables, range, out);
}

const dd_reduction dd_drop_modules = {count_modules, drop_modules, NULL};
const dd_reduction dd_drop_bodies = {count_bodies, drop_bodies, NULL};
const dd_reduction dd_drop_some_goals = {count_goals, drop_goals, drop_goals};
const dd_reduction dd_hoist_a_goal = {count_goals, hoist_goal, hoist_goal};
const dd_reduction dd_drop_early_goals = {count_early_goals, drop_early_goals, NULL};
const dd_reduction dd_drop_variables = {count_variables, drop_variables, NULL};
