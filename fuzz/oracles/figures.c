#include "oracles/figures.h"

#include "data/label.h"
#include "reference/rules.h"

void add_cost(dd_cost *sum, dd_cost cost)
{
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        sum->of[i] += cost.of[i];
    }
}

void add_ports(dd_ports *sum, dd_ports ports)
{
    *sum = (dd_ports){sum->exits + ports.exits, sum->fails + ports.fails, sum->redos + ports.redos,
                      sum->excps + ports.excps};
}

bool same_cost(dd_cost a, dd_cost b)
{
    return a.of[0] == b.of[0] && a.of[1] == b.of[1] && a.of[2] == b.of[2] && a.of[3] == b.of[3];
}

bool same_ports(dd_ports a, dd_ports b)
{
    return a.exits == b.exits && a.fails == b.fails && a.redos == b.redos && a.excps == b.excps;
}

bool same_caveats(const dd_caveats *a, const dd_caveats *b)
{
    return a->calls_lost == b->calls_lost && a->call_seqs_missing == b->call_seqs_missing &&
           memcmp(a->of_survivors, b->of_survivors, sizeof a->of_survivors) == 0 &&
           a->wrapped == b->wrapped && a->wrap_remains == b->wrap_remains;
}

bool same_label(const dd_label *a, const dd_label *b)
{
    return dd_compare_labels(a, b) == 0;
}

uint64_t point_count_of(const figures *f, size_t proc, size_t context, size_t nth)
{
    uint64_t count = f->model.pss[proc - 1].points[nth].count;
    for (size_t id = 1; f->model.coverage == COVERAGE_DYNAMIC && id <= f->context_count; id++) {
        if (context == 0 ? f->contexts[id].proc == proc : id == context) {
            count += f->model.pds[id - 1].coverage_counts.items[nth];
            count = count > INT64_MAX ? INT64_MAX : count;
        }
    }
    return count;
}

/* The library's decoder, which other targets check, gives what no rule of the model needs. */
static bool note_record(void *context, const dd_record *record, dd_padding padding)
{
    (void)padding;
    figures *f = context;
    if (record->kind != DD_END) {
        f->record_sizes[record->kind][record->id] = record->place.size;
    }
    if (record->kind == DD_CSS) {
        f->sites[record->id].css = record->css;
    } else if (record->kind == DD_PS) {
        f->procs[record->id].label = record->ps.label;
        f->procs[record->id].file = record->ps.file;
        f->procs[record->id].line = record->ps.line;
    }
    return true;
}

static bool pass_header(void *context, const dd_header *header, dd_padding padding)
{
    (void)context, (void)header, (void)padding;
    return true;
}

static void read_statics(figures *f, dd_bytes file)
{
    const ref_profile *p = &f->model;
    const size_t most = dd_max(dd_max(p->css_count, p->csd_count), MOST_IDS);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        f->record_sizes[kind] = scratch(f, most + 1, sizeof(size_t));
    }
    REQUIRE(dd_decode(file, &(dd_visitor){pass_header, note_record, f}, NULL) == DD_OK);
    for (size_t proc = 1; proc <= f->proc_count; proc++) {
        for (size_t i = 0; i < p->pss[proc - 1].csss.count; i++) {
            site_figures *site = &f->sites[p->pss[proc - 1].csss.items[i]];
            site->file = site->css.file.size > 0 ? site->css.file : f->procs[proc].file;
        }
    }
}

bool is_repaired(const figures *f)
{
    bool any = false;
    for (size_t proc = 1; proc <= f->proc_count; proc++) {
        any |= dd_is_text(f->procs[proc].label.module, "lost+found");
    }
    return any;
}

/* In a valid file, ports and call_seqs disagree only for a closure, whose ports give its calls, and
 * for a catch, whose call_seqs do. A placeholder may be either. */
static int64_t signed_calls(const figures *f, const ref_csd *csd, const ref_slot *slot)
{
    const uint64_t *c = csd->counters;
    const dd_label *callee = &f->procs[f->model.pds[csd->callee - 1].ps].label;
    const int64_t by_ports = (int64_t)(c[EXITS] + c[FAILS] + c[EXCPS] - c[REDOS]);
    const bool agree = c[CALL_SEQS] == 0 || c[CALL_SEQS] == (uint32_t)by_ports;
    const bool is_catch =
        dd_is_text(callee->module, "exception") && dd_is_text(callee->name, "builtin_catch");
    const bool is_closure =
        !is_catch && slot->kind == CALL_HIGHER_ORDER && (int64_t)c[CALL_SEQS] <= by_ports;
    return agree || is_closure ? by_ports : (int64_t)c[CALL_SEQS];
}

static void count_call(figures *f, call_figures *call, const ref_slot *slot, bool repaired)
{
    static const uint64_t blank[COUNTERS];
    const ref_csd *csd = &f->model.csds[call->id - 1];
    const uint64_t *c = csd->counters;
    const int64_t calls = signed_calls(f, csd, slot);
    const bool proved = calls >= (int64_t)TWO_TO_THE_32 && (uint32_t)calls == c[CALL_SEQS] &&
                        (c[EXITS] | c[FAILS] | c[REDOS] | c[EXCPS]) < TWO_TO_THE_32;
    const bool is_link = repaired && memcmp(c, blank, sizeof blank) == 0;
    call->to = (size_t)csd->callee;
    call->calls = calls < 0 ? (uint32_t)calls : (uint64_t)calls;
    call->own = (dd_cost){{c[QUANTA], proved ? call->calls : c[CALL_SEQS], c[ALLOCS], c[WORDS]}};
    call->ports = (dd_ports){c[EXITS], c[FAILS], c[REDOS], c[EXCPS]};
    call->wrapped = c[WORDS] < c[ALLOCS] || (calls < 1 && !is_link);
}

static void read_calls(figures *f, size_t id, bool repaired)
{
    const ref_pd *pd = &f->model.pds[id - 1];
    context_figures *caller = &f->contexts[id];
    caller->proc = (size_t)pd->ps;
    caller->made = f->calls + f->call_count;
    f->procs[caller->proc].ran = true;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
            call_figures *call = &f->calls[f->call_count++];
            call->id = (size_t)pd->slots[slot].csds.items[i];
            call->from = id;
            call->site = (size_t)f->model.pss[pd->ps - 1].csss.items[slot];
            count_call(f, call, &pd->slots[slot], repaired);
            context_figures *callee = &f->contexts[call->to];
            caller->calls_made += call->calls;
            callee->calls += call->calls;
            callee->wrapped |= call->wrapped;
            add_cost(&callee->own, call->own);
            add_ports(&callee->ports, call->ports);
            add_cost(&f->whole, call->own);
        }
    }
    caller->made_end = f->calls + f->call_count;
}

static void find_reach(figures *f, size_t start)
{
    bool *reaches = f->contexts[start].reaches;
    size_t found[MOST_IDS];
    size_t count = 1;
    found[0] = start;
    reaches[start] = true;
    for (size_t i = 0; i < count; i++) {
        const context_figures *from = &f->contexts[found[i]];
        for (const call_figures *call = from->made; call < from->made_end; call++) {
            if (!reaches[call->to]) {
                reaches[call->to] = true;
                found[count++] = call->to;
            }
        }
    }
}

static void enter_clique(figures *f, const call_figures *entry)
{
    context_figures *head = &f->contexts[entry->to];
    for (size_t id = 1; id <= f->context_count; id++) {
        context_figures *member = &f->contexts[id];
        if (head->reaches[id] && member->reaches[entry->to]) {
            head->clique_size++;
            member->head = entry->to;
            member->caller = entry->from;
            member->site = entry->site;
            member->parent = member == head ? entry->from : entry->to;
        }
    }
}

static void add_to_those_above(figures *f, size_t id)
{
    context_figures *c = &f->contexts[id];
    c->clique_size = f->contexts[c->head].clique_size;
    for (size_t above = id; above != 0; above = f->contexts[above].caller) {
        c->has_on_stack[above] = true;
        add_cost(&f->contexts[above].total, c->own);
    }
    for (size_t above = id; above != 0; above = f->contexts[above].parent) {
        c->depth += above != id;
        f->contexts[above].size++;
        add_cost(&f->contexts[above].subtree, c->own);
    }
}

static void find_totals(figures *f)
{
    for (size_t id = 1; id <= f->context_count; id++) {
        find_reach(f, id);
    }
    enter_clique(f, &(call_figures){.to = (size_t)f->model.root});
    for (call_figures *call = f->calls; call < f->calls + f->call_count; call++) {
        call->enters = !f->contexts[call->to].reaches[call->from];
        if (call->enters) {
            enter_clique(f, call);
        }
    }
    for (size_t id = 1; id <= f->context_count; id++) {
        add_to_those_above(f, id);
    }
    for (call_figures *call = f->calls; call < f->calls + f->call_count; call++) {
        call->cost = call->enters ? f->contexts[call->to].subtree : call->own;
    }
}

bool work_out_figures(figures *f, dd_bytes file)
{
    *f = (figures){0};
    ref_profile *p = &f->model;
    if (!reference_decode(p, file.data, file.size) ||
        dd_max(p->pd_count, p->ps_count) >= MOST_IDS || !ref_rules_ok(p)) {
        return false;
    }
    f->context_count = p->pd_count;
    f->proc_count = p->ps_count;
    f->contexts = scratch(f, p->pd_count + 1, sizeof *f->contexts);
    f->procs = scratch(f, p->ps_count + 1, sizeof *f->procs);
    f->sites = scratch(f, p->css_count + 1, sizeof *f->sites);
    f->calls = scratch(f, p->csd_count, sizeof *f->calls);
    read_statics(f, file);
    const bool repaired = is_repaired(f);
    for (size_t id = 1; id <= f->context_count; id++) {
        read_calls(f, id, repaired);
    }
    find_totals(f);
    return true;
}
