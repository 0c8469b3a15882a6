/* "Open calls" in spec/rules.md. */
#include "rules.h"

static int64_t open_calls_of(const ref_profile *p, const ref_csd *csd)
{
    const int64_t left = ref_port_sum(csd);
    const int64_t begun = (int64_t)csd->counters[CALL_SEQS];
    const bool is_redone_catch =
        csd->counters[REDOS] > 0 && ref_is_exempt_catch(ref_callee_label(p, csd), csd);
    return left >= 0 && left < begun && !is_redone_catch ? begun - left : 0;
}

bool ref_may_be_open(const ref_profile *p, const ref_csd *csd)
{
    bool has_zero = false;
    for (size_t i = 0; i < COUNTERS; i++) {
        has_zero |= (csd->mask & ref_counter_bits[i]) != 0 && csd->counters[i] == 0;
    }
    return open_calls_of(p, csd) > 0 && !has_zero;
}

/* Lets the open calls leave the PDs that have been reached, until that reaches no more. What is
 * then left in a PD is the calls that entered it and did not leave. */
bool ref_has_one_chain(ref_profile *p)
{
    int64_t *inside = reference_allocate(p, p->pd_count + 1, sizeof *inside);
    bool *is_reached = reference_allocate(p, p->pd_count + 1, sizeof *is_reached);
    bool *is_passed = reference_allocate(p, p->csd_count + 1, sizeof *is_passed);
    inside[p->root] = ref_is_sum(p) ? INT64_MAX / 2 : 1;
    is_reached[p->root] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (const ref_pd *pd = p->pds; pd < p->pds + p->pd_count; pd++) {
            for (size_t slot = 0; is_reached[pd->id] && slot < pd->slot_count; slot++) {
                for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
                    const ref_csd *csd = &p->csds[pd->slots[slot].csds.items[i] - 1];
                    const int64_t calls = is_passed[csd->id] ? 0 : open_calls_of(p, csd);
                    inside[pd->id] -= calls;
                    inside[csd->callee] += calls;
                    is_reached[csd->callee] |= calls > 0;
                    is_passed[csd->id] = true;
                    grew |= calls > 0;
                }
            }
        }
    }
    bool holds = true;
    for (size_t i = 0; i < p->pd_count; i++) {
        holds &= inside[i + 1] >= 0;
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        holds &= is_passed[i + 1] || open_calls_of(p, &p->csds[i]) == 0;
    }
    return holds;
}
