#include "base/sort.h"
#include "data/goal_path.h"
#include "data/label.h"
#include "repair/wreck.h"

static void mend_count(dd_wreck *w, uint64_t *count, uint64_t most, size_t offset)
{
    if (*count > most) {
        *count = 0;
        dd_note_fix(w->journal, FIX_RANGE, offset);
    }
}

/* This and the others that return bool say whether they changed anything. */
static bool mend_string(dd_wreck *w, dd_bytes *string, size_t offset)
{
    if (!dd_holds_nul(*string)) {
        return false;
    }
    uint8_t *copy = dd_alloc(w->task, string->size, 1);
    for (size_t i = 0; i < string->size; i++) {
        copy[i] = string->data[i] != 0 ? string->data[i] : '?';
    }
    string->data = copy;
    dd_note_fix(w->journal, FIX_NUL, offset);
    return true;
}

void dd_mend_header(dd_wreck *w)
{
    dd_header *h = &w->profile->header;
    const size_t totals = dd_totals_offset(h);
    if (dd_word_size(h) != 4 && dd_word_size(h) != 8) {
        h->flags = (h->flags & ~(uint64_t)DD_FLAGS_WORD_SIZE) | 8;
        dd_note_fix(w->journal, FIX_WORD_SIZE, h->flags_offset);
    }
    if ((h->flags & ~(uint64_t)DD_KNOWN_FLAGS) != 0) {
        h->flags &= DD_KNOWN_FLAGS;
        dd_note_fix(w->journal, FIX_SPARE_FLAGS, h->flags_offset);
    }
    mend_string(w, &h->program, DD_FIRST_LINE_SIZE);
    mend_count(w, &h->ticks_per_second, UINT32_MAX, totals);
    mend_count(w, &h->instrument_quanta, UINT32_MAX, totals);
    mend_count(w, &h->user_quanta, UINT32_MAX, totals);
    mend_count(w, &h->call_seqs, UINT32_MAX, totals);
}

void dd_mend_csd(dd_wreck *w, dd_record *record)
{
    dd_csd *csd = &record->csd;
    if ((csd->mask & ~(uint64_t)DD_KNOWN_MASK) != 0) {
        dd_note_fix(w->journal, csd->mask & DD_STORED_CALLS_BIT ? FIX_STORED_CALLS : FIX_MASK,
                    record->place.offset);
    }
    for (size_t i = 0; !dd_counters_in_range(csd->counters); i++) {
        mend_count(w, &csd->counters[i], UINT32_MAX, record->place.offset);
    }
}

void dd_mend_counts(dd_wreck *w, const dd_record *record, uint64_t *counts)
{
    const uint64_t most = dd_most_coverage(&w->profile->header);
    for (size_t i = 0; most < DD_MAX_NUMBER && i < record->pd.point_count; i++) {
        mend_count(w, &counts[i], most, record->place.offset);
    }
}

static bool mend_path(dd_wreck *w, dd_bytes *path, uint64_t nth, size_t offset)
{
    if (dd_is_goal_path(*path)) {
        return false;
    }
    *path = dd_path_to_nowhere(w, nth);
    dd_note_fix(w->journal, FIX_GOAL_PATH, offset);
    return true;
}

static bool mend_label(dd_wreck *w, dd_label *label, size_t offset)
{
    bool changed = mend_string(w, &label->type_name, offset);
    changed |= mend_string(w, &label->module, offset);
    changed |= mend_string(w, &label->def_module, offset);
    changed |= mend_string(w, &label->name, offset);
    if (dd_has_sound_name(label)) {
        return changed;
    }
    dd_output name = {.task = w->task};
    dd_append(&name, dd_bytes_of("damaged "));
    dd_append(&name, label->name);
    if (label->kind == DD_COMPILER_MADE) {
        dd_append(&name, dd_bytes_of(" for "));
        dd_append(&name, label->type_name);
        label->kind = DD_PREDICATE;
    }
    label->name = dd_gathered(&name);
    dd_note_fix(w->journal, FIX_NAME, offset);
    return true;
}

/* A made-up path could itself be taken, so after any clash the points that have one are all given
 * paths by position, and so are those whose paths look made up. */
static bool separate_points(dd_wreck *w, dd_point *points, uint32_t count, size_t offset)
{
    uint32_t *order = dd_sorted_range(w->task, 0, count, dd_compare_points, points);
    bool *clashes = dd_alloc(w->task, count, sizeof *clashes);
    bool any = false;
    for (uint32_t i = 1; i < count; i++) {
        clashes[order[i]] = dd_compare_points(points, order[i - 1], order[i]) == 0;
        any |= clashes[order[i]];
    }
    for (uint32_t i = 0; any && i < count; i++) {
        if (clashes[i] || dd_leads_nowhere(points[i].goal_path)) {
            points[i].goal_path = dd_path_to_nowhere(w, i);
            dd_note_fix(w->journal, FIX_DUPLICATE_POINT, offset);
        }
    }
    dd_free(order);
    dd_free(clashes);
    return any;
}

static bool mend_points(dd_wreck *w, dd_run run, size_t offset)
{
    dd_point *points = w->profile->points + run.first;
    bool changed = false;
    for (uint32_t i = 0; i < run.count; i++) {
        changed |= mend_path(w, &points[i].goal_path, i, offset);
        mend_count(w, &points[i].count, dd_most_coverage(&w->profile->header), offset);
        if (points[i].type > 1) {
            points[i] = (dd_point){dd_path_to_nowhere(w, i), 0, points[i].count};
            dd_note_fix(w->journal, FIX_POINT_TYPE, offset);
            changed = true;
        }
    }
    return (run.count > 1 && separate_points(w, points, run.count, offset)) || changed;
}

static bool mend_site(dd_wreck *w, uint32_t id, uint32_t slot)
{
    dd_css *site = &w->profile->sites[id];
    const size_t offset = dd_origin(w, DD_CSS, id);
    bool changed = mend_string(w, &site->type_subst, offset);
    changed |= mend_string(w, &site->file, offset);
    return mend_path(w, &site->goal_path, slot, offset) || changed;
}

static bool mend_proc(dd_wreck *w, dd_proc *proc, size_t offset)
{
    bool changed = mend_label(w, &proc->label, offset);
    changed |= mend_string(w, &proc->file, offset);
    changed |= mend_points(w, proc->points, offset);
    for (uint32_t i = proc->sites.first; i < dd_run_end(proc->sites); i++) {
        changed |= mend_site(w, w->profile->site_ids[i], i - proc->sites.first);
    }
    if (proc->in_interface > 1) {
        proc->in_interface = 1;
        dd_note_fix(w->journal, FIX_INTERFACE_FLAG, offset);
    }
    return changed;
}

void dd_mend_statics(dd_wreck *w)
{
    for (uint32_t id = 1; id <= dd_last(w->profile, DD_PS); id++) {
        dd_proc *proc = &w->profile->procs[id];
        if (dd_has_label(proc) && mend_proc(w, proc, dd_origin(w, DD_PS, id))) {
            dd_push_id(w->task, &w->mended_procs, &w->mended_proc_count, id);
        }
    }
}
