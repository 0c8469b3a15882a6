/* Dropping records. Each edit chooses ids, and spares those that the rest of the file needs. The
 * file is then copied without them: higher ids move down, and the header's sizes and sums lose what
 * was dropped. So a rule that held still holds, and a jump in the ids or a wrong sum stays. */
#include "synth/shrink.h"

typedef struct {
    const dd_specimen *specimen;
    const dd_profile *profile;
    bool *dropped[DD_KIND_COUNT];    /* By row. */
    uint32_t *new_id[DD_KIND_COUNT]; /* By id, as far as ids are rows. */
    dd_range points;                 /* Those to drop, in the profile's pool. */
    uint32_t old_call;               /* If not 0, a CSD of the root whose place `new_call` takes. */
    uint32_t new_call;
    uint64_t call_seqs; /* The sums over the dropped CSDs. */
    uint64_t quanta;
} plan;

static size_t rows_of(const dd_specimen *s, dd_kind kind)
{
    return s->reading.profile != NULL ? (size_t)dd_last(s->reading.profile, kind) + 1 : 0;
}

static plan plan_to_drop(const dd_specimen *s, dd_kind kind, dd_range rows)
{
    plan p = {.specimen = s, .profile = s->reading.profile};
    for (dd_kind each = DD_CSS; each < DD_KIND_COUNT; each++) {
        p.dropped[each] = dd_alloc(s->task, rows_of(s, each), sizeof(bool));
    }
    memset(p.dropped[kind] + rows.start, true, rows.end - rows.start);
    return p;
}

static uint32_t row_of(const plan *p, dd_kind kind, uint64_t id)
{
    return dd_find_row(&p->specimen->reading.ids[kind], id);
}

static bool is_dropped(const plan *p, dd_kind kind, uint64_t id)
{
    return p->dropped[kind][row_of(p, kind, id)];
}

/* The CSS of a PS's slot, or 0. */
static uint32_t css_at(const dd_profile *profile, uint32_t ps, size_t slot)
{
    const dd_run csss = profile->ps[ps].csss;
    return slot < csss.count ? profile->css_ids[csss.first + slot] : 0;
}

static bool drops_point(const plan *p, uint32_t ps, size_t nth)
{
    const dd_run points = p->profile->ps[ps].points;
    return nth < points.count && dd_in_range(p->points, points.first + nth);
}

static void number_the_rest(plan *p, dd_kind kind)
{
    const uint32_t dense = p->specimen->reading.ids[kind].dense;
    uint32_t *new_id = dd_alloc(p->specimen->task, (size_t)dense + 1, sizeof *new_id);
    p->dropped[kind][0] = false;
    for (uint32_t id = 1; id <= dense; id++) {
        new_id[id] = new_id[id - 1] + (id > dd_last(p->profile, kind) || !p->dropped[kind][id]);
    }
    p->new_id[kind] = new_id;
}

static uint64_t renumbered(const plan *p, dd_kind kind, uint64_t id)
{
    const uint32_t dense = p->specimen->reading.ids[kind].dense;
    return id <= dense ? p->new_id[kind][id] : id - dense + p->new_id[kind][dense];
}

/* The value of a field that stays. `kind` is that of its record, or of the table that it sizes. */
static uint64_t new_value(const plan *p, dd_kind kind, const dd_span *field)
{
    const uint64_t value = field->value;
    switch (field->field) {
    case FIELD_ID:
    case FIELD_TABLE_SIZE:
        return renumbered(p, kind, value);
    case FIELD_ROOT:
        return renumbered(p, DD_PD, value);
    case FIELD_CALLEE:
        return renumbered(p, kind == DD_CSD ? DD_PD : DD_PS, value);
    case FIELD_PS:
        return renumbered(p, DD_PS, value);
    case FIELD_SITE:
        return renumbered(p, DD_CSS, value);
    case FIELD_ENTRY:
        return is_dropped(p, DD_CSD, value) ? 0 : renumbered(p, DD_CSD, value);
    case FIELD_TOTAL_CALL_SEQS:
        return value > dd_most_total(&p->profile->header) ? value
               : value >= p->call_seqs                    ? value - p->call_seqs
                                                          : (uint32_t)(value - p->call_seqs);
    case FIELD_USER_QUANTA:
        return value > p->quanta ? value - p->quanta : 0;
    default:
        return value;
    }
}

/* A number keeps its padding. */
static void replace_number(dd_parts *parts, const dd_span *field, uint64_t value, dd_output *out)
{
    dd_place place = field->place;
    if (field->field == FIELD_TABLE_SIZE) {
        dd_cut_out(parts, place, out);
        dd_append_u64(out, value);
        return;
    }
    while (parts->specimen->bytes.data[place.offset] == 0x80) {
        place = (dd_place){place.offset + 1, place.size - 1};
    }
    dd_cut_out(parts, place, out);
    dd_append_number(out, value);
}

/* How far the copying of a PD or PS has come. */
typedef struct {
    dd_kind kind;
    uint32_t ps;
    size_t slots;
    size_t points;
    bool in_list;
    bool in_dropped; /* The slot or coverage point in hand is dropped. */
} position;

/* Moves on to a field of a PD or PS, and returns whether it is to be left out. */
static bool leaves_out(const plan *p, position *at, const dd_span *field)
{
    if (field->field == FIELD_SITE) {
        return is_dropped(p, DD_CSS, field->value);
    }
    if (field->field == FIELD_CALL_KIND) {
        at->in_list = field->value != DD_NORMAL;
        at->in_dropped = p->dropped[DD_CSS][css_at(p->profile, at->ps, at->slots++)];
    } else if (field->field == (at->kind == DD_PS ? FIELD_GOAL_PATH : FIELD_COVERAGE_COUNT)) {
        at->in_dropped = drops_point(p, at->ps, at->points++);
    }
    return at->in_dropped ||
           (field->field == FIELD_ENTRY && at->in_list && is_dropped(p, DD_CSD, field->value));
}

/* How many of a PD's or PS's slots, or of its coverage points, stay. */
static uint64_t new_count(const plan *p, uint32_t ps, const dd_span *count)
{
    uint64_t kept = 0;
    for (size_t i = 0; i < count->value; i++) {
        kept += count->field == FIELD_POINT_COUNT ? !drops_point(p, ps, i)
                                                  : !p->dropped[DD_CSS][css_at(p->profile, ps, i)];
    }
    return kept;
}

static void copy_fields(const plan *p, dd_parts *parts, dd_output *out)
{
    const dd_record *record = &parts->record;
    const bool has_lists = record->kind == DD_PD || record->kind == DD_PS;
    const uint64_t ps = record->kind == DD_PD ? record->pd.ps : record->id;
    position at = {.kind = record->kind, .ps = has_lists ? row_of(p, DD_PS, ps) : 0};
    for (size_t i = 0, tables = 0; i < parts->field_count; i++) {
        dd_span field = parts->fields[i];
        if (field.field == FIELD_ENTRY && p->old_call != 0 &&
            row_of(p, DD_CSD, field.value) == p->old_call) {
            field.value = dd_id_of(&p->specimen->reading, DD_CSD, p->new_call);
        }
        if (has_lists && leaves_out(p, &at, &field)) {
            dd_cut_out(parts, field.place, out);
            continue;
        }
        const dd_kind kind = field.field == FIELD_TABLE_SIZE ? dd_table_order[tables++] : at.kind;
        const uint64_t value = field.field == FIELD_SLOT_COUNT || field.field == FIELD_POINT_COUNT
                                   ? new_count(p, at.ps, &field)
                                   : new_value(p, kind, &field);
        if (value != parts->fields[i].value) {
            replace_number(parts, &field, value, out);
        }
    }
}

static void carry_out(plan *p, dd_output *out)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        number_the_rest(p, kind);
    }
    for (uint32_t csd = 1; csd <= dd_last(p->profile, DD_CSD); csd++) {
        if (p->dropped[DD_CSD][csd]) {
            const dd_counters counters = dd_counters_of(p->profile, csd);
            p->call_seqs += counters.of[DD_CALL_SEQS];
            p->quanta += counters.of[DD_QUANTA];
        }
    }
    dd_parts parts = dd_parts_of(p->specimen);
    while (dd_next_part(&parts)) {
        if (parts.record.kind != DD_END && is_dropped(p, parts.record.kind, parts.record.id)) {
            dd_cut_out(&parts, parts.place, out);
        } else if (parts.field_count > 0) {
            copy_fields(p, &parts, out);
        }
    }
    dd_copy_rest(&parts, out);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_free(p->dropped[kind]);
        dd_free(p->new_id[kind]);
    }
}

/* The search is the runtime's, so dropping a subtree of it leaves the file in the runtime's order.
 * It starts at the root, and then at each PD that it has not reached. */
static void find_arrivals(dd_specimen *s)
{
    const dd_profile *p = s->reading.profile;
    bool *seen = dd_alloc(s->task, rows_of(s, DD_PD), sizeof *seen);
    dd_arrival *stack = NULL;
    dd_free(s->arrivals);
    s->arrivals = dd_alloc(s->task, rows_of(s, DD_PD), sizeof *s->arrivals);
    seen[0] = true;
    for (uint32_t start = 0; start < rows_of(s, DD_PD); start++) {
        stack = dd_grow(s->task, stack, 1, sizeof *stack);
        stack[0] = (dd_arrival){0, 0};
        for (size_t depth = 1; depth > 0;) {
            const dd_arrival by = stack[--depth];
            const uint32_t pd = by.caller != 0 ? p->callee[by.csd] : start > 0 ? start : dd_root(p);
            if (seen[pd]) {
                continue;
            }
            seen[pd] = true;
            s->arrivals[pd] = by;
            const dd_run entries = p->pd[pd].entries;
            stack = dd_grow(s->task, stack, depth + entries.count, sizeof *stack);
            for (uint32_t i = dd_run_end(entries); i > entries.first; i--) {
                stack[depth++] = (dd_arrival){pd, p->entries[i - 1].csd};
            }
        }
    }
    dd_free(stack);
    dd_free(seen);
}

static size_t count_pds(dd_specimen *s)
{
    if (s->reading.profile != NULL) {
        find_arrivals(s);
    }
    return rows_of(s, DD_PD);
}

static void drop_calls_of_dropped_pds(plan *p)
{
    const dd_profile *profile = p->profile;
    p->dropped[DD_PD][0] = false;
    for (uint32_t csd = 1; csd <= dd_last(profile, DD_CSD); csd++) {
        p->dropped[DD_CSD][csd] = p->dropped[DD_PD][profile->callee[csd]];
    }
    for (uint32_t pd = 1; pd <= dd_last(profile, DD_PD); pd++) {
        const dd_run entries = profile->pd[pd].entries;
        for (uint32_t i = entries.first; i < dd_run_end(entries); i++) {
            p->dropped[DD_CSD][profile->entries[i].csd] |= p->dropped[DD_PD][pd];
        }
    }
}

/* Spares the root, and the PDs on the way to one that stays. */
static void drop_pds(const dd_specimen *s, dd_range range, dd_output *out)
{
    plan p = plan_to_drop(s, DD_PD, range);
    bool *dropped = p.dropped[DD_PD];
    dropped[0] = dropped[dd_root(p.profile)] = false;
    for (uint32_t pd = 1; pd <= dd_last(p.profile, DD_PD); pd++) {
        for (uint32_t up = s->arrivals[pd].caller; !dropped[pd] && dropped[up];
             up = s->arrivals[up].caller) {
            dropped[up] = false;
        }
    }
    drop_calls_of_dropped_pds(&p);
    carry_out(&p, out);
}

/* Lets the root call the range's first PD, and drops the PDs that were on the way to it. What else
 * they called would be cut off, so this pays once drop_pds has left only a chain. */
static void drop_callers(const dd_specimen *s, dd_range range, dd_output *out)
{
    plan p = plan_to_drop(s, DD_PD, (dd_range){0, 0});
    const dd_arrival by = s->arrivals[range.start];
    uint32_t up = by.caller;
    uint32_t top_call = 0;
    bool is_chain = true;
    for (; s->arrivals[up].caller != 0; up = s->arrivals[up].caller) {
        p.dropped[DD_PD][up] = true;
        top_call = s->arrivals[up].csd;
    }
    for (uint32_t pd = 1; pd <= dd_last(p.profile, DD_PD); pd++) {
        is_chain &=
            pd == range.start || p.dropped[DD_PD][pd] || !p.dropped[DD_PD][s->arrivals[pd].caller];
    }
    if (is_chain && up != by.caller && up == dd_root(p.profile)) {
        drop_calls_of_dropped_pds(&p);
        p.dropped[DD_CSD][by.csd] = false;
        p.old_call = top_call;
        p.new_call = by.csd;
    } else {
        memset(p.dropped[DD_PD], false, rows_of(s, DD_PD));
    }
    carry_out(&p, out);
}

static size_t count_csds(dd_specimen *s)
{
    return count_pds(s) > 0 ? rows_of(s, DD_CSD) : 0;
}

/* Spares the call by which each PD is reached. */
static void drop_csds(const dd_specimen *s, dd_range range, dd_output *out)
{
    plan p = plan_to_drop(s, DD_CSD, range);
    for (uint32_t pd = 1; pd <= dd_last(p.profile, DD_PD); pd++) {
        p.dropped[DD_CSD][s->arrivals[pd].csd] &= !dd_is_defined(p.profile, DD_PD, pd);
    }
    carry_out(&p, out);
}

/* Spares the root's CSS, and each at which a call was made. */
static void spare_used_csss(plan *p)
{
    const dd_profile *profile = p->profile;
    p->dropped[DD_CSS][css_at(profile, profile->pd[dd_root(profile)].ps, 0)] = false;
    for (uint32_t pd = 1; pd <= dd_last(profile, DD_PD); pd++) {
        const dd_pd_row row = profile->pd[pd];
        for (uint32_t i = row.entries.first; i < dd_run_end(row.entries); i++) {
            p->dropped[DD_CSS][css_at(profile, row.ps, profile->entries[i].slot)] = false;
        }
    }
}

static size_t count_pss(dd_specimen *s)
{
    return rows_of(s, DD_PS);
}

/* Spares each PS that has a PD. The CSSs in the others, and those that call them, go too. */
static void drop_pss(const dd_specimen *s, dd_range range, dd_output *out)
{
    plan p = plan_to_drop(s, DD_PS, range);
    for (uint32_t pd = 0; pd <= dd_last(p.profile, DD_PD); pd++) {
        p.dropped[DD_PS][p.profile->pd[pd].ps] = false;
    }
    for (uint32_t css = 1; css <= dd_last(p.profile, DD_CSS); css++) {
        p.dropped[DD_CSS][css] = p.dropped[DD_PS][p.profile->css[css].callee];
    }
    for (uint32_t ps = 1; ps <= dd_last(p.profile, DD_PS); ps++) {
        for (uint32_t slot = 0; slot < p.profile->ps[ps].csss.count; slot++) {
            p.dropped[DD_CSS][css_at(p.profile, ps, slot)] |= p.dropped[DD_PS][ps];
        }
    }
    spare_used_csss(&p);
    carry_out(&p, out);
}

static size_t count_csss(dd_specimen *s)
{
    return rows_of(s, DD_CSS);
}

static void drop_csss(const dd_specimen *s, dd_range range, dd_output *out)
{
    plan p = plan_to_drop(s, DD_CSS, range);
    spare_used_csss(&p);
    carry_out(&p, out);
}

static size_t count_points(dd_specimen *s)
{
    return s->reading.profile != NULL ? s->reading.profile->used.points : 0;
}

static void drop_points(const dd_specimen *s, dd_range range, dd_output *out)
{
    plan p = plan_to_drop(s, DD_PS, (dd_range){0, 0});
    p.points = range;
    carry_out(&p, out);
}

const dd_reduction dd_drop_pds = {count_pds, drop_pds, NULL};
const dd_reduction dd_drop_callers = {count_pds, drop_callers, NULL};
const dd_reduction dd_drop_csds = {count_csds, drop_csds, NULL};
const dd_reduction dd_drop_pss = {count_pss, drop_pss, NULL};
const dd_reduction dd_drop_csss = {count_csss, drop_csss, NULL};
const dd_reduction dd_drop_points = {count_points, drop_points, NULL};
