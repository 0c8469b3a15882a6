/* Salvage starts from the tables that reading filled, and mends them in steps. Each step leaves one
 * more group of rules holding. The assertions between the steps say what the next one relies on. */
#include "repair/salvage.h"

#include "check/validate.h"
#include "data/runtime_order.h"

void dd_note_fix(dd_salvage *s, dd_fix fix, dd_kind kind, uint32_t row)
{
    s->profile->marks[kind][row] |= DD_MENDED;
    dd_note_fix_to(s->journal, fix, dd_ref_to(kind, row));
}

void dd_doubt_counters(dd_salvage *s, uint32_t csd)
{
    if (!dd_confirms_itself(dd_counters_of(s->profile, csd)) && s->reading->ordered) {
        dd_store_counters(s->task, s->profile, csd, DD_LINK_COUNTERS);
        dd_note_fix(s, FIX_UNCONFIRMED_COUNTERS, DD_CSD, csd);
        s->calls_lost = true;
    }
}

static void keep_marks(const dd_profile *p, unsigned kept)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        for (uint32_t row = 0; row <= dd_last(p, kind); row++) {
            p->marks[kind][row] &= (uint16_t)kept;
        }
    }
}

/* Takes one step, and clears the marks that only that step understands. */
static void take_step(dd_salvage *s, void (*step)(dd_salvage *))
{
    step(s);
    keep_marks(s->profile, DD_STEP_MARK - 1);
}

static bool every_pd_has_a_ps(const dd_profile *p)
{
    bool holds = true;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        holds &= dd_is_defined(p, DD_PS, p->pd[pd].ps) == dd_is_defined(p, DD_PD, pd);
    }
    return holds;
}

static bool every_listed_css_has_a_record(const dd_profile *p)
{
    bool holds = true;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        for (uint32_t i = p->ps[ps].csss.first; i < dd_run_end(p->ps[ps].csss); i++) {
            holds &= dd_is_defined(p, DD_CSS, p->css_ids[i]);
        }
    }
    return holds;
}

static bool every_csd_has_a_callee(const dd_profile *p, bool and_an_owner)
{
    bool holds = true;
    for (uint32_t csd = 1; csd <= dd_last(p, DD_CSD); csd++) {
        holds &= !dd_is_defined(p, DD_CSD, csd) ||
                 (dd_is_defined(p, DD_PD, p->callee[csd]) &&
                  (!and_an_owner || dd_is_marked(p, DD_CSD, csd, DD_OWNED)));
    }
    return holds;
}

/* Until a donor can be matched, nothing may be made up but placeholders for the lost statics. */
static void settle_identities(dd_salvage *s)
{
    keep_marks(s->profile, DD_FIRST_FREE_MARK - 1);
    take_step(s, dd_mend_fields);
    take_step(s, dd_drop_repeats);
    dd_link_by_position(s);
    take_step(s, dd_find_orphans);
    dd_settle_disputed_pss(s);
    dd_complete_statics(s);
    take_step(s, dd_settle_names);
    DD_ASSERT(s->task, every_pd_has_a_ps(s->profile) && every_listed_css_has_a_record(s->profile));
}

static void settle_graph(dd_salvage *s)
{
    dd_settle_callees(s);
    dd_settle_root(s);
    take_step(s, dd_fit_pds);
    DD_ASSERT(s->task, every_csd_has_a_callee(s->profile, false));
    dd_adopt_orphans(s);
    DD_ASSERT(s->task, every_csd_has_a_callee(s->profile, true) && s->new_entry_count == 0);
    take_step(s, dd_mend_cliques);
    dd_mend_totals(s);
    dd_finish_statics(s);
}

dd_status dd_salvage_profile(dd_journal *journal, dd_reading *reading, const dd_profile *donor)
{
    dd_salvage s = {.task = journal->task,
                    .journal = journal,
                    .reading = reading,
                    .profile = reading->profile,
                    .allowance = reading->input.size};
    if (reading->records[DD_CSD] == 0 && reading->records[DD_PS] == 0) {
        return DD_INVALID;
    }
    settle_identities(&s);
    const dd_status status = donor != NULL ? dd_borrow_names(&s, donor) : DD_OK;
    if (status == DD_OK) {
        settle_graph(&s);
    }
    return status;
}

/* The root's PS comes first, then those of the file in their order, then the rest. */
static dd_rows list_pss(dd_task *task, const dd_profile *p)
{
    dd_rows pss = {0};
    bool *listed = dd_alloc(task, (size_t)dd_last(p, DD_PS) + 1, sizeof *listed);
    for (uint64_t i = 0; i <= (uint64_t)p->used.order + dd_last(p, DD_PS); i++) {
        const dd_ref ref = i == 0               ? dd_ref_to(DD_PS, p->pd[dd_root(p)].ps)
                           : i <= p->used.order ? p->order[i - 1]
                                                : dd_ref_to(DD_PS, (uint32_t)(i - p->used.order));
        if (dd_ref_kind(ref) == DD_PS && dd_is_defined(p, DD_PS, dd_ref_row(ref)) &&
            !listed[dd_ref_row(ref)]) {
            listed[dd_ref_row(ref)] = true;
            dd_push_row(task, &pss, dd_ref_row(ref));
        }
    }
    dd_free(listed);
    return pss;
}

dd_status dd_write_salvaged(dd_profile *profile, dd_output *out)
{
    const dd_rows pss = list_pss(out->task, profile);
    dd_free(profile->order);
    profile->order = NULL;
    keep_marks(profile, DD_DEFINED);
    if (!dd_model_is_valid(out->task, profile)) {
        return DD_INTERNAL_ERROR;
    }
    dd_append_in_runtime_order(out, profile, pss.items, pss.count);
    dd_flush(out);
    return DD_OK;
}
