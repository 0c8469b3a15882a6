/* Salvage starts from the tables that reading filled, and mends them in steps. Each step leaves one
 * more group of rules holding, and the rules themselves check the result. */
#include "repair/salvage.h"

#include "check/validate.h"
#include "data/writer.h"

void dd_note_fix(dd_salvage *s, dd_fix fix, dd_kind kind, uint32_t row)
{
    s->profile->marks[kind][row] |= DD_MENDED;
    dd_note_fix_to(s->journal, fix, dd_ref_to(kind, row));
}

void dd_drop_counters(dd_salvage *s, uint32_t csd)
{
    dd_store_counters(s->task, s->profile, csd, DD_LINK_COUNTERS);
    dd_note_fix(s, FIX_UNCONFIRMED_COUNTERS, DD_CSD, csd);
    s->calls_lost = true;
}

void dd_doubt_counters(dd_salvage *s, uint32_t csd)
{
    if (!dd_confirms_itself(dd_counters_of(s->profile, csd)) && s->reading->ordered) {
        dd_drop_counters(s, csd);
    }
}

dd_status dd_salvage_profile(dd_journal *journal, dd_reading *reading, dd_testimony *testimony)
{
    dd_salvage s = {.task = journal->task,
                    .journal = journal,
                    .reading = reading,
                    .profile = reading->profile,
                    .allowance = reading->input.size};
    if (reading->records[DD_CSD] == 0 && reading->records[DD_PS] == 0) {
        return DD_INVALID;
    }
    dd_keep_marks(s.profile, DD_FIRST_FREE_MARK - 1);
    if (testimony != NULL) {
        dd_forget_statics(&s);
    }
    dd_mend_fields(&s);
    dd_drop_repeats(&s);
    dd_connect_by_position(&s);
    dd_find_orphans(&s);
    dd_settle_disputed_pss(&s);
    dd_complete_statics(&s);
    if (testimony != NULL) {
        dd_follow_calls(&s);
        if (!dd_take_statics(&s, testimony)) {
            return DD_WRONG_DONOR;
        }
    }
    dd_restore_root_label(&s);
    dd_settle_names(&s); /* From here on each PD has a PS with all its CSSs, */
    if (s.callees_unsettled) {
        dd_follow_calls(&s);
    }
    dd_settle_root(&s);
    dd_fit_pds(&s);       /* each CSD has a callee, */
    dd_adopt_orphans(&s); /* and each CSD has one slot. */
    dd_mend_cliques(&s);
    dd_mend_totals(&s);
    dd_finish_statics(&s);
    return DD_OK;
}

void dd_confirm_salvage(dd_task *task, dd_profile *profile)
{
    dd_free(profile->order);
    profile->order = NULL;
    dd_keep_marks(profile, DD_DEFINED);
    DD_ASSERT(task, dd_model_is_valid(task, profile));
}

static void list_once(dd_task *task, dd_profile *p, dd_rows *pss, uint32_t ps)
{
    if ((p->marks[DD_PS][ps] & (DD_DEFINED | DD_OWNED)) == DD_DEFINED) {
        p->marks[DD_PS][ps] |= DD_OWNED;
        dd_push_row(task, pss, ps);
    }
}

/* The root's PS comes first, then those of the file in their order, then the rest. */
void dd_write_salvaged(dd_profile *p, dd_output *out)
{
    dd_rows pss = {0};
    list_once(out->task, p, &pss, p->pd[dd_root(p)].ps);
    for (uint32_t i = 0; i < p->used.order; i++) {
        if (dd_ref_kind(p->order[i]) == DD_PS) {
            list_once(out->task, p, &pss, dd_ref_row(p->order[i]));
        }
    }
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        list_once(out->task, p, &pss, ps);
    }
    dd_confirm_salvage(out->task, p);
    dd_append_in_runtime_order(out, p, pss.items, pss.count);
}
