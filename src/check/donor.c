#include "check/donor.h"

#include "check/validate.h"
#include "data/label.h"
#include "data/placeholders.h"
#include "deepdata/check.h"

enum {
    MOST_PROBES = 64 /* A longer chain of labels is made up, and would take quadratic time. */
};

/* Each chain is in the donor's order, so that namesakes pair up in turn. */
uint32_t *dd_pair_labels(dd_task *task, const dd_profile *profile, const dd_profile *donor)
{
    const size_t count = (size_t)dd_last(donor, DD_PS) + 1;
    uint32_t *pairs = dd_alloc(task, (size_t)dd_last(profile, DD_PS) + 1, sizeof *pairs);
    uint32_t *next = dd_alloc(task, 2 * count, sizeof *next);
    uint32_t *chains = next + count;
    for (uint32_t i = donor->used.order; i-- > 0;) {
        const uint32_t ps = dd_ref_row(donor->order[i]);
        if (dd_ref_kind(donor->order[i]) == DD_PS) {
            uint32_t *chain = &chains[dd_hash_label(&donor->ps[ps].label) % count];
            next[ps] = *chain;
            *chain = ps;
        }
    }
    for (uint32_t i = 0; i < profile->used.order; i++) {
        const uint32_t ps = dd_ref_row(profile->order[i]);
        if (dd_ref_kind(profile->order[i]) != DD_PS) {
            continue;
        }
        const dd_label *label = &profile->ps[ps].label;
        uint32_t *link = &chains[dd_hash_label(label) % count];
        for (size_t probes = 0; *link != 0 && probes < MOST_PROBES; probes++, link = &next[*link]) {
            if (dd_compare_labels(label, &donor->ps[*link].label) == 0) {
                pairs[ps] = *link;
                *link = next[*link];
                break;
            }
        }
    }
    dd_free(next);
    return pairs;
}

#define DIFFERS_number(a, b) ((a) != (b))
#define DIFFERS_string(a, b) (!dd_same_bytes(a, b))
#define IF_IT_DIFFERS(member, name, type, since, title)                                            \
    DIFFERS_##type(a->member, b->member) ? FIELD_##name:

dd_field dd_css_difference(const dd_css *a, const dd_css *b)
{
    return a->kind != b->kind                             ? FIELD_CALL_KIND
           : !dd_same_bytes(a->type_subst, b->type_subst) ? FIELD_TYPE_SUBST
                                                          : DD_CSS_FIELDS(IF_IT_DIFFERS) FIELD_TAG;
}

/* The first field of a PS that is not as the donor has it, or FIELD_TAG. */
static dd_where ps_difference(const dd_profile *p, uint32_t ps, const dd_profile *donor,
                              uint32_t theirs)
{
    const dd_ps_row *a = &p->ps[ps];
    const dd_ps_row *b = &donor->ps[theirs];
    dd_where where = dd_in_row(DD_PS, ps,
                               theirs == 0                          ? FIELD_NAME
                               : !dd_same_bytes(a->file, b->file)   ? FIELD_FILE
                               : a->line != b->line                 ? FIELD_LINE
                               : a->in_interface != b->in_interface ? FIELD_IN_INTERFACE
                               : a->csss.count != b->csss.count     ? FIELD_SLOT_COUNT
                               : a->points.count != b->points.count ? FIELD_POINT_COUNT
                                                                    : FIELD_TAG,
                               0);
    for (uint32_t nth = 0; where.field == FIELD_TAG && nth < a->points.count; nth++) {
        const dd_point *x = &p->points[a->points.first + nth];
        const dd_point *y = &donor->points[b->points.first + nth];
        where.field = !dd_same_bytes(x->goal_path, y->goal_path) ? FIELD_GOAL_PATH
                      : x->type != y->type                       ? FIELD_POINT_TYPE
                                                                 : FIELD_TAG;
        where.nth = nth;
    }
    return where;
}

static bool differs(dd_checker *c, dd_where where)
{
    if (c != NULL && where.field == FIELD_NAME) {
        dd_blame(c, DD_DONOR_MISMATCH, where, "the donor has no such procedure");
    } else if (c != NULL && where.field != FIELD_TAG) {
        dd_blame(c, DD_DONOR_MISMATCH, where, "the %s is not the donor's",
                 dd_field_name(where.field));
    }
    return where.field != FIELD_TAG;
}

/* A callee whose own label is damaged has been counted already. */
uint64_t dd_count_differences(const dd_profile *profile, const dd_profile *donor,
                              const uint32_t *pairs, dd_checker *checker)
{
    const dd_profile *p = profile;
    uint64_t count = 0;
    for (uint32_t i = 0; i < p->used.order; i++) {
        const uint32_t ps = dd_ref_row(p->order[i]);
        if (dd_ref_kind(p->order[i]) != DD_PS) {
            continue;
        }
        const dd_ps_row *theirs = &donor->ps[pairs[ps]];
        count += differs(checker, ps_difference(p, ps, donor, pairs[ps]));
        for (uint32_t slot = 0;
             p->ps[ps].csss.count == theirs->csss.count && slot < theirs->csss.count; slot++) {
            const uint32_t css = p->css_ids[p->ps[ps].csss.first + slot];
            const dd_css *due = dd_css_of(donor, theirs, slot);
            const uint32_t callee = pairs[p->css[css].callee];
            dd_where where = {DD_CSS, css, dd_css_difference(&p->css[css], due), .ps = ps};
            where.field = where.field == FIELD_TAG && callee != 0 && callee != due->callee
                              ? FIELD_CALLEE
                              : where.field;
            count += (p->marks[DD_CSS] == NULL || dd_is_defined(p, DD_CSS, css)) &&
                     differs(checker, where);
        }
    }
    return count;
}

uint32_t dd_count_unpaired(const dd_profile *profile, const dd_profile *donor,
                           const uint32_t *pairs)
{
    uint32_t unpaired = dd_last(donor, DD_PS);
    for (uint32_t ps = 1; ps <= dd_last(profile, DD_PS); ps++) {
        unpaired -= pairs[ps] != 0;
    }
    return unpaired;
}

static bool has_module(const dd_profile *p, dd_bytes module)
{
    uint32_t ps = dd_last(p, DD_PS);
    while (ps > 0 && !dd_same_bytes(p->ps[ps].label.def_module, module)) {
        ps--;
    }
    return ps > 0;
}

/* A label spells its module twice, and damage does not change both alike. */
static bool ran_in_other_module(const dd_profile *p, const dd_profile *donor, const uint32_t *pairs)
{
    size_t searches = 0;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS) && searches < MOST_PROBES; ps++) {
        const dd_label *label = &p->ps[ps].label;
        if (pairs[ps] == 0 && p->latest_shape[ps] != 0 && label->module.size > 0 &&
            !dd_is_placeholder(label) && dd_same_bytes(label->module, label->def_module)) {
            if (!has_module(donor, label->module)) {
                return true;
            }
            searches++;
        }
    }
    return false;
}

/* The header's sizes alternate between measurements and statics, so damage that changes both of the
 * statics' would change one of the others. */
const char *dd_objection_to(const dd_reading *reading, const dd_profile *donor,
                            const uint32_t *pairs)
{
    const dd_header *header = &reading->profile->header;
    const uint64_t *sizes = reading->stated.sizes;
    if (header->version != donor->header.version ||
        dd_coverage_of(header) != dd_coverage_of(&donor->header)) {
        return "it has another version or kind of coverage; convert it as the other was";
    }
    if (!dd_sizes_unwritten(&reading->stated) && !reading->start_damaged &&
        !dd_has_placeholders(reading->profile) && sizes[DD_PD] == reading->records[DD_PD] &&
        dd_has_every_csd(reading) && sizes[DD_PS] != dd_last(donor, DD_PS) &&
        sizes[DD_CSS] != dd_last(donor, DD_CSS)) {
        return "it has other numbers of procedures and of call sites";
    }
    return ran_in_other_module(reading->profile, donor, pairs) ? "it lacks a module that ran"
                                                               : NULL;
}

static dd_status validate(dd_task *task, dd_bytes input, const dd_profile *donor,
                          dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    dd_checked checked = dd_check_file(&log, input, DD_WITH_NUMBERS);
    dd_profile *p = checked.reading.profile;
    dd_report_correction(&log, &checked);
    if (p == NULL) {
        return dd_hand_over(&log, findings);
    }
    const uint32_t *pairs = dd_pair_labels(task, p, donor);
    if (dd_has_placeholders(donor) || dd_objection_to(&checked.reading, donor, pairs) != NULL) {
        return DD_WRONG_DONOR;
    }
    dd_checker c = dd_checker_for(&log, &checked.reading, p);
    c.locator = dd_decoder_for(task, input, &p->header);
    const uint32_t unpaired = dd_count_unpaired(p, donor, pairs);
    if (dd_count_differences(p, donor, pairs, &c) == 0 && checked.verdict == DD_OK &&
        unpaired > 0) {
        dd_add_finding(&log, DD_DONOR_MISMATCH, (dd_place){input.size, 0},
                       "the file ends without %" PRIu32 " of the donor's procedures", unpaired);
    }
    return dd_hand_over(&log, findings);
}

dd_status dd_validate_with_donor(dd_bytes input, const dd_profile *donor, dd_findings *findings,
                                 const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, validate(task, input, donor, findings));
}
