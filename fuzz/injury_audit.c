/* Holds a salvaged profile, and its report, to the records that an injury left. */
#include "injury_case.h"

enum {
    FIVE_SECONDS = 500 /* In quanta. */
};

static bool leads_to(const record *call, const char *name)
{
    return dd_is_text(text_of(call->target->target->ps->label.name), name);
}

bool has_run(const linked_file *file, const record *ps)
{
    for (const record *r = file->records; r < file->statics; r++) {
        if (r->target == ps && !r->lost) {
            return true;
        }
    }
    return false;
}

/* A PS is followed by its CSSs. */
static const record *site_of(const record *call)
{
    return call->parent->target + 1 + call->slot;
}

/* A lost context is named only by a normal call site. */
static bool keeps_name(const record *call)
{
    const record *callee = call->target;
    const record *site = site_of(call);
    const bool site_names_it = site->target != NULL && !site->lost && !site->parent->lost &&
                               !call->parent->lost && !call->parent[1].lost;
    return !call->at_edge && !callee->at_edge && !callee->target->lost &&
           (!callee->lost || (site_names_it && callee->parent == call));
}

static void audit_context(const record *was, const record *is)
{
    const ref_numbers *counts = &was->pd->coverage_counts;
    REQUIRE(is->pd->coverage_counts.count == counts->count);
    for (size_t i = 0; i < counts->count; i++) {
        REQUIRE(is->pd->coverage_counts.items[i] == counts->items[i]);
    }
    REQUIRE(is->pd->slot_count - was->pd->slot_count <= 1);
    for (size_t slot = 0; slot < is->pd->slot_count; slot++) {
        REQUIRE(is->pd->slots[slot].kind ==
                (slot < was->pd->slot_count ? was->pd->slots[slot].kind : CALL_HIGHER_ORDER));
    }
}

static void audit_call(const record *was, const record *is, bool same_tree)
{
    const record *name = is->target->target;
    REQUIRE(same_procedure(name, was->target->target) ||
            (is_placeholder(name) && !keeps_name(was)));
    REQUIRE(!same_tree || same_call(call_above(was), call_above(is)));
    if (same_tree && !was->target->lost && !was->target->at_edge && !was->at_edge) {
        REQUIRE(was->target->parent != was || is->target->parent == is);
        REQUIRE(was->target->parent == was || !is_placeholder(name) || was->target->target->lost);
        if (was->target->parent == was) {
            audit_context(was->target, is->target);
        }
        REQUIRE(was->parent->lost || was->parent->at_edge || is->slot == was->slot);
    }
}

static bool is_below(const record *r, const record *ancestor)
{
    while (r != NULL && r != ancestor) {
        r = r->parent;
    }
    return r != NULL;
}

static bool is_orphaned(const record *r)
{
    do {
        r = r->parent;
    } while (r != NULL && !r->lost);
    return r != NULL;
}

typedef struct {
    uint64_t records[TAG_PD + 1];
    uint64_t call_seqs, quanta;
    bool any_edge;
    bool
        any_crossing; /* Orphans may change places, and then another call enters a context first. */
    const record *above_losses; /* The lowest PD that all lost calls and contexts were below. */
} survivors;

static bool has_edge(const linked_file *truth)
{
    bool any = false;
    for (const record *r = truth->records; r < truth->end; r++) {
        any |= r->at_edge;
    }
    return any;
}

static survivors count_survivors(const linked_file *truth)
{
    survivors s = {.any_edge = has_edge(truth)};
    for (const record *r = truth->records; r < truth->statics; r++) {
        s.records[r->tag] += !r->lost;
        s.any_crossing |= is_call(r) && r->target->parent != r && !is_below(r, r->target) &&
                          (is_orphaned(r) || is_orphaned(r->target));
        s.call_seqs += is_call(r) && !r->lost ? r->csd->counters[CALL_SEQS] : 0;
        s.quanta += is_call(r) && !r->lost ? r->csd->counters[QUANTA] : 0;
        s.above_losses = s.above_losses == NULL && r->lost ? r : s.above_losses;
        while (r->lost &&
               (s.above_losses->lost || is_call(s.above_losses) || !is_below(r, s.above_losses))) {
            s.above_losses = s.above_losses->parent;
        }
    }
    return s;
}

/* Each call of the result is one that survived, a link, or holds what the header shows as lost. */
static void audit_costs(const linked_file *truth, linked_file *out, const survivors *s)
{
    const uint64_t missing = truth->model.call_seqs - s->call_seqs;
    const uint64_t quanta = truth->model.user_quanta - s->quanta;
    const uint64_t lost_calls[COUNTERS] = {[EXITS] = missing + !missing, [CALL_SEQS] = missing};
    const uint64_t lost_time[COUNTERS] = {[EXITS] = 1, [QUANTA] = quanta};
    bool *seen = reference_allocate(&out->model, truth->model.csd_count + 1, sizeof *seen);
    uint64_t kept = 0;
    int holders = 0;
    for (const record *r = out->records; r < out->statics; r++) {
        if (is_call(r) && leads_to(r, "placeholder_for_lost_calls")) {
            REQUIRE(s->above_losses != NULL);
            REQUIRE(memcmp(r->csd->counters, lost_calls, sizeof lost_calls) == 0);
            REQUIRE(s->any_edge || same_call(call_above(r), call_above(s->above_losses)));
            holders++;
        } else if (is_call(r) && leads_to(r, "placeholder_for_unaccounted_time")) {
            REQUIRE(memcmp(r->csd->counters, lost_time, sizeof lost_time) == 0);
            REQUIRE(r->parent == out->records);
            holders++;
        } else if (is_call(r) && !is_link(r)) {
            const record *was = call_like(truth, r);
            REQUIRE(was != NULL && !was->lost && !seen[was->id]);
            seen[was->id] = true;
            audit_call(was, r, !s->any_crossing);
            kept++;
        }
    }
    REQUIRE(kept == s->records[TAG_CSD]);
    REQUIRE(holders == (s->above_losses == NULL ? 0 : 1 + (quanta > 0)));
}

static const record *namesake(const linked_file *file, const record *ps)
{
    for (const record *r = file->statics; r < file->end; r++) {
        if (r->ps != NULL && same_procedure(r, ps)) {
            return r;
        }
    }
    return NULL;
}

static bool leads_nowhere(ref_string path)
{
    return dd_has_prefix(text_of(path), "o0;");
}

/* With `borrowed`, lost call sites are back too. */
static void audit_procedure(const record *was, const record *is, bool borrowed)
{
    REQUIRE(is != NULL && is->ps->in_interface == was->ps->in_interface);
    REQUIRE(is->ps->csss.count - was->ps->csss.count <= 1);
    for (size_t i = 1; i <= was->ps->csss.count; i++) {
        if (was[i].lost && !borrowed) {
            REQUIRE(leads_nowhere(is[i].css->goal_path));
            continue;
        }
        REQUIRE(is[i].css->kind == was[i].css->kind);
        REQUIRE(same_text(is[i].css->goal_path, was[i].css->goal_path));
        REQUIRE(was[i].target == NULL || same_procedure(is[i].target, was[i].target) ||
                (is_placeholder(is[i].target) && was[i].target->lost && !borrowed));
    }
    REQUIRE(is->ps->point_count == was->ps->point_count);
    for (size_t i = 0; i < was->ps->point_count; i++) {
        const ref_point *point = &is->ps->points[i];
        REQUIRE(same_text(point->goal_path, was->ps->points[i].goal_path));
        REQUIRE(point->type == was->ps->points[i].type);
        REQUIRE(point->count == (was->lost ? 0 : was->ps->points[i].count));
    }
}

static void audit_header(const ref_profile *was, const ref_profile *is)
{
    REQUIRE(is->version == was->version && is->flags == was->flags);
    REQUIRE(same_text(is->program, was->program) && is->ticks_per_second == was->ticks_per_second);
    REQUIRE(is->instrument_quanta == was->instrument_quanta);
    REQUIRE(is->user_quanta == was->user_quanta && is->call_seqs == was->call_seqs);
}

static void audit_report(const injury_case *c, const survivors *s)
{
    const dd_repair_report *report = &c->repair.report;
    const ref_profile *p = &c->truth.model;
    uint64_t ran = 0;
    uint64_t named = 0;
    for (const record *r = c->truth.statics; r < c->truth.end; r++) {
        const bool counts = r->ps != NULL && has_run(&c->truth, r);
        ran += counts;
        named += counts && (!r->lost || r == c->truth.statics); /* A root has only one label. */
    }
    REQUIRE(report->pds == s->records[TAG_PD]);
    REQUIRE(s->any_edge || report->csds == s->records[TAG_CSD]);
    REQUIRE(s->any_edge || report->names_kept == named);
    REQUIRE(s->any_edge || report->names_lost + report->inferred_count == ran - named);
    REQUIRE(report->call_seqs_kept == s->call_seqs && report->call_seqs_total == p->call_seqs);
    REQUIRE(report->outcome == (s->above_losses == NULL ? DD_MEASUREMENTS_INTACT
                                : p->user_quanta - s->quanta >= FIVE_SECONDS ? DD_SHARE_UNKNOWN
                                                                             : DD_SHARE_MISSING));
}

static linked_file audited_result(const injury_case *c)
{
    const buffer bytes = c->repair.out;
    REQUIRE(c->repair.status == DD_OK && reference_check(bytes.data, bytes.size).valid);
    linked_file out = link_file(bytes_of(bytes));
    const survivors s = count_survivors(&c->truth);
    audit_costs(&c->truth, &out, &s);
    audit_header(&c->truth.model, &out.model);
    audit_report(c, &s);
    return out;
}

void audit_calls(const injury_case *c)
{
    linked_file out = audited_result(c);
    for (const record *r = c->truth.statics; r < c->truth.end; r++) {
        if (r->ps != NULL && !r->lost && !r->at_edge) {
            audit_procedure(r, namesake(&out, r), false);
        }
    }
    for (const record *r = out.statics; r < out.end; r++) {
        const bool is_made_up = r->ps != NULL && is_placeholder(r);
        REQUIRE(r->ps == NULL || is_made_up || namesake(&c->truth, r) != NULL);
        REQUIRE(!is_made_up || namesake(&out, r) == r);
        for (size_t i = 0; is_made_up && !has_edge(&c->truth) && i < r->ps->point_count; i++) {
            REQUIRE(leads_nowhere(r->ps->points[i].goal_path) && r->ps->points[i].count == 0);
        }
    }
    reference_release(&out.model);
}

static void require_action(const injury_case *c, const char *words, uint64_t count, size_t offset)
{
    const dd_action action = action_with(c, words);
    REQUIRE(action.count == count);
    REQUIRE(count == 0 || (action.lossy && action.offset == offset));
}

static bool is_named_by_survivor(const linked_file *truth, const record *ps)
{
    for (const record *r = truth->records; r < truth->end; r++) {
        if (r->target == ps && !r->lost && (r->pd != NULL || !r->parent->lost)) {
            return true;
        }
    }
    return false;
}

void audit_actions(const injury_case *c, size_t missed_at)
{
    const linked_file *truth = &c->truth;
    const survivors s = count_survivors(truth);
    uint64_t lost_calls = 0;
    uint64_t orphans = 0;
    uint64_t lost_names = 0;
    size_t first_caller = SIZE_MAX;
    size_t first_orphan = SIZE_MAX;
    for (const record *r = truth->records + 1; r < truth->end; r++) {
        if (is_call(r) && r->lost && !r->parent->lost) {
            lost_calls++;
            first_caller = dd_min(first_caller, r->parent->start);
        } else if (r < truth->statics && !r->lost && r->parent->lost) {
            orphans++;
            first_orphan = dd_min(first_orphan, r->start);
        }
        lost_names += r->ps && r->lost && r != truth->statics && is_named_by_survivor(truth, r);
    }
    require_action(c, "lost call out of", lost_calls, first_caller);
    require_action(c, "lost its caller", orphans, first_orphan);
    require_action(c, "placeholder for a lost procedure", lost_names, missed_at);
    require_action(c, "gave the root", truth->statics->lost, truth->records->start);
    require_action(c, "call_seqs that are known", s.call_seqs < truth->model.call_seqs,
                   truth->totals);
    require_action(c, "quanta of lost calls",
                   s.above_losses != NULL && s.quanta < truth->model.user_quanta, truth->totals);
    for (size_t i = 0; i < c->repair.report.action_count; i++) {
        const dd_code code = c->repair.report.actions[i].code;
        REQUIRE(code == c->findings.items->code || code == DD_TRUNCATED ||
                code == DD_UNDEFINED_ID || code == DD_UNWRITTEN_PROCS || code == DD_UNOWNED_CSD ||
                code == DD_UNOWNED_CSS || code == DD_CALL_SEQS_SUM || code == DD_QUANTA_SUM ||
                (orphans > 0 && code == DD_CALLEE_MISMATCH) ||
                (s.above_losses != NULL && code == DD_CLIQUE_ENTRIES));
    }
}

/* Whether a procedure could be `candidate`, by its own label or else by its shape. */
static bool looks_like(const linked_file *truth, const record *ps, const record *candidate)
{
    if (!ps->lost || !candidate->lost) {
        return ps == candidate;
    }
    bool fits = ps->ps->csss.count == candidate->ps->csss.count &&
                (truth->model.coverage != COVERAGE_DYNAMIC ||
                 ps->ps->point_count == candidate->ps->point_count);
    for (size_t i = 1; fits && i <= ps->ps->csss.count; i++) {
        fits = ps[i].css->kind == candidate[i].css->kind;
    }
    return fits;
}

/* The same, given also the normal calls of its contexts. */
static bool could_be(const linked_file *truth, const record *ps, const record *candidate)
{
    bool fits = looks_like(truth, ps, candidate);
    for (const record *r = truth->records; fits && r < truth->statics; r++) {
        if (is_call(r) && r->parent->target == ps && site_of(r)->target != NULL) {
            fits = looks_like(truth, r->target->target, candidate[1 + r->slot].target);
        }
    }
    return fits;
}

static bool has_only_one_fit(const linked_file *truth, const record *ps)
{
    size_t fits = 0;
    for (const record *r = truth->statics; r < truth->end; r++) {
        fits += r->ps != NULL && could_be(truth, ps, r);
    }
    return fits == 1;
}

/* The donor is right, and no call or context is lost. */
void audit_borrowed_names(const injury_case *c)
{
    linked_file out = audited_result(c);
    uint64_t inferred = 0;
    for (const record *r = c->truth.statics + 1; r < c->truth.end; r++) {
        if (r->ps == NULL) {
            continue;
        }
        const record *is = namesake(&out, r);
        audit_procedure(r, is, true);
        const bool is_back = has_run(&out, is);
        REQUIRE(is_back || !has_run(&c->truth, r) || !has_only_one_fit(&c->truth, r));
        inferred += is_back && r->lost;
    }
    for (const record *r = out.records; r < out.statics; r++) {
        REQUIRE(!is_call(r) || is_placeholder(r->parent->target) || site_of(r)->target == NULL ||
                !is_placeholder(r->target->target));
    }
    REQUIRE(c->repair.report.inferred_count == inferred);
    for (size_t i = 0; i < inferred; i++) {
        const dd_inference *inference = &c->repair.report.inferred[i];
        REQUIRE(inference->name[0] != '\0' && inference->evidence != NULL);
    }
    reference_release(&out.model);
}
