/* The rules under "Fields" in spec/rules.md. */
#include "rules.h"

static uint64_t word_size(const ref_profile *p)
{
    return p->flags & 0xff;
}

static void check_header(ref_profile *p)
{
    ref_require(p, RULE_BAD_FLAGS,
                (word_size(p) == 4 || word_size(p) == 8) && (p->flags & ~UINT64_C(0x31ff)) == 0);
    ref_require(
        p, RULE_COUNTER_RANGE,
        p->ticks_per_second < TWO_TO_THE_32 &&
            (ref_is_sum(p) || (p->instrument_quanta < TWO_TO_THE_32 &&
                               p->user_quanta < TWO_TO_THE_32 && p->call_seqs < TWO_TO_THE_32)));
    ref_require(p, RULE_NUL_IN_STRING, !ref_holds_nul(p->program));
}

static void check_csd(ref_profile *p, const ref_csd *csd)
{
    ref_require_of(p, TAG_CSD, csd->id, RULE_BAD_MASK, (csd->mask & ~UINT64_C(0x1fe)) == 0);
    for (size_t i = 0; i < COUNTERS; i++) {
        ref_require_of(p, TAG_CSD, csd->id, RULE_COUNTER_RANGE,
                       csd->counters[i] < UINT64_C(1) << (ref_is_sum(p) ? 48 : 32));
    }
}

bool ref_name_ok(const ref_label *label)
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

static void check_coverage_count(ref_profile *p, uint8_t tag, uint64_t id, uint64_t count)
{
    ref_require_of(p, tag, id, RULE_COUNTER_RANGE,
                   word_size(p) != 4 || ref_is_sum(p) || count < TWO_TO_THE_32);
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

static void check_ps(ref_profile *p, const ref_ps *ps)
{
    ref_require_of(p, TAG_PS, ps->id, RULE_BAD_NAME, ref_name_ok(&ps->label));
    ref_require_of(p, TAG_PS, ps->id, RULE_BAD_INTERFACE_FLAG, ps->in_interface <= 1);
    for (size_t i = 0; i < ps->point_count; i++) {
        const ref_point *point = &ps->points[i];
        ref_require_of(p, TAG_PS, ps->id, RULE_BAD_GOAL_PATH, ref_is_goal_path(point->goal_path));
        ref_require_of(p, TAG_PS, ps->id, RULE_BAD_COVERAGE_TYPE, point->type <= 1);
        ref_require_of(p, TAG_PS, ps->id, RULE_DUPLICATE_COVERAGE_POINT,
                       !point_repeats(ps->points, i));
        check_coverage_count(p, TAG_PS, ps->id, point->count);
    }
}

static void check_pd(ref_profile *p, const ref_pd *pd)
{
    for (size_t i = 0; i < pd->coverage_counts.count; i++) {
        check_coverage_count(p, TAG_PD, pd->id, pd->coverage_counts.items[i]);
    }
}

void ref_check_fields(ref_profile *p)
{
    check_header(p);
    for (size_t i = 0; i < p->string_count; i++) {
        ref_require(p, RULE_NUL_IN_STRING, !ref_holds_nul(p->strings[i]));
    }
    for (size_t i = 0; i < p->css_count; i++) {
        ref_require_of(p, TAG_CSS, p->csss[i].id, RULE_BAD_GOAL_PATH,
                       ref_is_goal_path(p->csss[i].goal_path));
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        check_csd(p, &p->csds[i]);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        check_ps(p, &p->pss[i]);
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        check_pd(p, &p->pds[i]);
    }
}
