#include "data/evidence.h"

#include "data/goal_path.h"
#include "data/label.h"
#include "data/ports.h"

dd_evidence dd_new_evidence(dd_task *task, const dd_header *header, size_t input_size)
{
    dd_evidence evidence = {
        .task = task, .most_id = dd_most_id(input_size), .coverage = dd_coverage_of(header)};
    memcpy(evidence.highest, header->sizes, sizeof evidence.highest);
    evidence.highest[DD_PS] += evidence.highest[DD_PS] == 0; /* There is always a root. */
    return evidence;
}

void dd_evidence_free(dd_evidence *evidence)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_free(evidence->defined[kind].items);
    }
    dd_free(evidence->shapes);
}

static bool is_id(const dd_evidence *evidence, uint64_t id)
{
    return id != 0 && id <= evidence->most_id;
}

/* Tells, nearly always, a repeated record from another with the same id. */
static uint8_t mark_of(const dd_record *record)
{
    const uint64_t link = record->kind == DD_CSD
                              ? record->csd.callee + record->csd.counters[DD_EXITS]
                          : record->kind == DD_PD ? record->pd.ps
                                                  : 0;
    return (uint8_t)((link * 5 + record->place.size) | 0x80);
}

void dd_set_add(const dd_evidence *evidence, dd_id_set *set, const dd_record *record)
{
    if (is_id(evidence, record->id)) {
        set->items = dd_extend(evidence->task, set->items, &set->length, (size_t)record->id, 1);
        set->items[record->id] = mark_of(record);
    }
}

/* The procedure of a PS or PD, and its numbers of call sites and coverage points in one word. */
static uint32_t shape_of(const dd_evidence *evidence, const dd_record *record, uint64_t *ps)
{
    const bool is_pd = record->kind == DD_PD;
    const size_t sites = is_pd ? record->pd.slot_count : record->ps.site_count;
    const size_t points = is_pd ? record->pd.point_count : record->ps.point_count;
    *ps = is_pd ? record->pd.ps : record->id;
    return (uint32_t)((evidence->coverage == DD_COVERAGE_BY_PD ? points << 16 : 0) + sites + 1);
}

static void note_shape(dd_evidence *e, const dd_record *record)
{
    uint64_t ps = 0;
    const uint32_t shape = shape_of(e, record, &ps);
    if (is_id(e, ps)) {
        e->shapes = dd_extend(e->task, e->shapes, &e->shape_count, (size_t)ps, sizeof *e->shapes);
        e->shapes[ps] = shape;
    }
}

static void note_mention(dd_evidence *evidence, dd_kind kind, uint64_t id)
{
    evidence->highest[kind] = id > evidence->highest[kind] ? id : evidence->highest[kind];
}

DD_FLATTEN bool dd_witness(dd_evidence *evidence, const dd_record *record)
{
    if (record->kind == DD_PD) {
        note_shape(evidence, record);
        note_mention(evidence, DD_PS, record->pd.ps);
    } else if (record->kind == DD_PS) {
        const dd_ps *ps = &record->ps;
        note_shape(evidence, record);
        note_mention(evidence, DD_CSS, ps->site_count > 0 ? ps->sites[ps->site_count - 1] : 0);
    } else if (record->kind == DD_CSS) {
        note_mention(evidence, DD_PS, record->css.callee);
    }
    dd_id_set *defined = &evidence->defined[record->kind];
    if (!is_id(evidence, record->id) || dd_set_has(defined, record->id)) {
        return false;
    }
    dd_set_add(evidence, defined, record);
    evidence->count[record->kind]++;
    return true;
}

void dd_retract(dd_evidence *evidence, dd_kind kind, uint64_t id)
{
    evidence->defined[kind].items[id] = 0;
    evidence->count[kind]--;
}

bool dd_nothing_missing(const dd_evidence *evidence)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        if (evidence->count[kind] < evidence->highest[kind]) {
            return false;
        }
    }
    return true;
}

static bool csd_looks_true(const dd_evidence *evidence, const dd_csd *csd)
{
    uint32_t counters[DD_COUNTER_COUNT];
    dd_narrow_counters(csd, counters);
    return is_id(evidence, csd->callee) && csd->mask != 0 &&
           (csd->mask & ~DD_STORED_CALLS_BIT) == dd_mask_for(csd->counters) &&
           dd_counters_in_range(csd->counters) && dd_ports_fit(counters, DD_COUNTED_ORDINARILY);
}

static bool css_looks_true(const dd_evidence *evidence, const dd_css *css)
{
    return (css->kind != DD_NORMAL || is_id(evidence, css->callee)) &&
           dd_is_goal_path(css->goal_path) && !dd_holds_nul(css->type_subst) &&
           !dd_holds_nul(css->file);
}

static bool ps_looks_true(const dd_ps *ps)
{
    for (size_t i = 0; i < ps->point_count; i++) {
        if (ps->points[i].type > 1 || !dd_is_goal_path(ps->points[i].goal_path)) {
            return false;
        }
    }
    const dd_label *label = &ps->label;
    return ps->in_interface <= 1 && label->module.size > 0 && dd_has_sound_name(label) &&
           !dd_holds_nul(label->module) && !dd_holds_nul(label->def_module) &&
           !dd_holds_nul(label->name) && !dd_holds_nul(ps->file);
}

bool dd_looks_true(const dd_evidence *evidence, const dd_record *record)
{
    if (!is_id(evidence, record->id)) {
        return false;
    }
    switch (record->kind) {
    case DD_CSD:
        return csd_looks_true(evidence, &record->csd);
    case DD_CSS:
        return css_looks_true(evidence, &record->css);
    case DD_PS:
        return ps_looks_true(&record->ps);
    default:
        return is_id(evidence, record->pd.ps);
    }
}

bool dd_looks_new(const dd_evidence *evidence, const dd_record *record)
{
    return !dd_set_has(&evidence->defined[record->kind], record->id) &&
           dd_looks_true(evidence, record);
}

bool dd_clashes(const dd_evidence *evidence, const dd_record *record)
{
    const dd_id_set *defined = &evidence->defined[record->kind];
    return dd_set_has(defined, record->id) && defined->items[record->id] != mark_of(record);
}

void dd_cast_vote(const dd_evidence *evidence, const dd_record *record, dd_vote *vote)
{
    vote->conflicts += dd_clashes(evidence, record);
    if (record->kind == DD_PD || record->kind == DD_PS) {
        uint64_t ps = 0;
        const uint32_t shape = shape_of(evidence, record, &ps);
        if (ps < evidence->shape_count && evidence->shapes[ps] != 0) {
            vote->compared++;
            vote->conflicts += evidence->shapes[ps] != shape;
        }
    }
}

/* Each run numbers its procedures anew, so another run's records often give one the wrong shape.
 * Within a profile that takes damage, which is rare. */
bool dd_is_foreign(dd_vote vote)
{
    return vote.conflicts >= 2 && vote.conflicts * 8 >= vote.compared;
}
