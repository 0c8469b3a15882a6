/* The rules under "Fields" in spec/rules.md. */
#include "rules.h"

static uint64_t word_size(const ref_profile *p)
{
    return p->flags & 0xff;
}

static bool header_ok(const ref_profile *p)
{
    return (word_size(p) == 4 || word_size(p) == 8) && (p->flags & ~UINT64_C(0x31ff)) == 0 &&
           p->ticks_per_second < TWO_TO_THE_32 && p->instrument_quanta < TWO_TO_THE_32 &&
           p->user_quanta < TWO_TO_THE_32 && p->call_seqs < TWO_TO_THE_32 &&
           !ref_holds_nul(p->program);
}

static bool csd_fields_ok(const ref_csd *csd)
{
    bool ok = (csd->mask & ~UINT64_C(0x1fe)) == 0;
    for (size_t i = 0; i < COUNTERS; i++) {
        ok = ok && csd->counters[i] < TWO_TO_THE_32;
    }
    return ok;
}

static bool name_ok(const ref_label *label)
{
    ref_string name = label->name;
    if (label->kind == LABEL_COMPILER_MADE) {
        return ref_spells(name, "__Unify__") || ref_spells(name, "__Compare__") ||
               ref_spells(name, "__CompareRep__") || ref_spells(name, "__Index__") ||
               ref_spells(name, "__Initialise__");
    }
    if (ref_take(&name, "TypeSpecOf__")) {
        return ref_take(&name, "pred__") || ref_take(&name, "func__") ||
               ref_take(&name, "pred_or_func__");
    }
    if (ref_take(&name, "IntroducedFrom__")) {
        return ref_take(&name, "pred__") || ref_take(&name, "func__");
    }
    return true;
}

static bool coverage_count_ok(const ref_profile *p, uint64_t count)
{
    return word_size(p) != 4 || count < TWO_TO_THE_32;
}

static bool point_repeats(const ref_point *points, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (points[i].type == points[index].type &&
            ref_same_string(points[i].goal_path, points[index].goal_path)) {
            return true;
        }
    }
    return false;
}

static bool ps_fields_ok(const ref_profile *p, const ref_ps *ps)
{
    bool ok = name_ok(&ps->label) && ps->in_interface <= 1;
    for (size_t i = 0; i < ps->point_count; i++) {
        const ref_point *point = &ps->points[i];
        ok = ok && ref_is_goal_path(point->goal_path) && point->type <= 1 &&
             coverage_count_ok(p, point->count) && !point_repeats(ps->points, i);
    }
    return ok;
}

static bool pd_fields_ok(const ref_profile *p, const ref_pd *pd)
{
    bool ok = true;
    for (size_t i = 0; i < pd->coverage_counts.count; i++) {
        ok = ok && coverage_count_ok(p, pd->coverage_counts.items[i]);
    }
    return ok;
}

bool ref_fields_ok(const ref_profile *p)
{
    bool ok = header_ok(p);
    for (size_t i = 0; i < p->string_count; i++) {
        ok = ok && !ref_holds_nul(p->strings[i]);
    }
    for (size_t i = 0; i < p->css_count; i++) {
        ok = ok && ref_is_goal_path(p->csss[i].goal_path);
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        ok = ok && csd_fields_ok(&p->csds[i]);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        ok = ok && ps_fields_ok(p, &p->pss[i]);
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        ok = ok && pd_fields_ok(p, &p->pds[i]);
    }
    return ok;
}
