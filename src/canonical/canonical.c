/* The canonical order of a profile, as spec/canonical.md defines it.
 *
 * The runtime's layout fixes every id once the CSDs of each slot and the PSs are in order, so only
 * those orders have to be chosen, and by content alone. Sorting by names and counters nearly always
 * does it (ranks.c, order_graph.c). CSDs or PSs that sort as equal form a tie. Ties are split by a
 * hash of the surrounding records (refine.c) until the order of those that remain provably does not
 * matter (exchange.c). Where that fails, each choice is tried and the least result kept (search.c).
 *
 * For example, let one slot of a PD list CSDs to the PDs a, b and c, all of one PS.
 *
 * - If the three CSDs have 5, 2 and 9 exits, sorting gives b, a, c.
 * - If they are equal, and only a calls another PD, then a comes last by its weight. Nothing tells
 *   b from c, but exchanging them changes no byte, so either order will do.
 * - If instead a calls b, b calls c and c calls a, all three look alike, yet the orders a, b, c and
 *   a, c, b give different bytes. The search puts each PD first in turn, and following the CSDs
 * from it orders the other two. Here the three trials give equal results, so any of them will do.
 */
#include "canonical/canonical.h"

#include "base/sort.h"
#include "canonical/order_graph.h"
#include "check/validate.h"
#include "data/writer.h"
#include "deepdata/edit.h"

static dd_slot_entry *csds_in_order(const dd_order_graph *graph)
{
    const dd_profile *p = graph->profile;
    dd_slot_entry *csds = dd_grow(graph->task, NULL, p->used.entries, sizeof *csds);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        const uint32_t *arcs = graph->arcs + dd_first_csd(graph, id);
        for (uint32_t i = 0; i < p->pd[id].entries.count; i++) {
            csds[p->pd[id].entries.first + i] = p->entries[arcs[i]];
        }
    }
    return csds;
}

/* As in the runtime's files, only the root's CSS spells out the file of its PS. */
static dd_css *csss_respelled(dd_task *task, const dd_profile *p)
{
    dd_css *csss = dd_alloc(task, (size_t)dd_last(p, DD_CSS) + 1, sizeof *csss);
    for (uint32_t id = 1; id <= dd_last(p, DD_PS); id++) {
        const dd_ps_row *ps = &p->ps[id];
        for (uint32_t i = ps->csss.first; i < dd_run_end(ps->csss); i++) {
            dd_css *css = &csss[p->css_ids[i]];
            *css = p->css[p->css_ids[i]];
            css->file = dd_file_of(ps, css);
            if (ps != dd_ps_of(p, dd_root(p)) && dd_same_bytes(css->file, ps->file)) {
                css->file.size = 0;
            }
        }
    }
    return csss;
}

typedef struct {
    const dd_order_graph *graph;
    const uint32_t *numbers; /* By PS; NULL if there are no twins. */
} ps_ordering;

static int compare_for_writing(const void *context, uint32_t a, uint32_t b)
{
    const ps_ordering *o = context;
    const uint32_t root = o->graph->profile->pd[dd_root(o->graph->profile)].ps;
    int order = dd_compare_numbers(a != root, b != root);
    order =
        order != 0 ? order : dd_compare_numbers(o->graph->ranks.rank[a], o->graph->ranks.rank[b]);
    return order != 0 ? order : dd_compare_numbers(o->numbers[a], o->numbers[b]);
}

static uint32_t *pss_in_order(dd_order_graph *graph)
{
    ps_ordering ordering = {graph, NULL};
    if (graph->ranks.any_twins) {
        uint32_t *numbers = dd_alloc_by_vertex(graph, sizeof *numbers);
        memset(graph->tie, DD_DECIDED, graph->arc_count);
        dd_number_vertices(graph, numbers);
        ordering.numbers = numbers + dd_last(graph->profile, DD_PD);
    }
    return dd_sorted_range(graph->task, 1, dd_last(graph->profile, DD_PS), compare_for_writing,
                           &ordering);
}

dd_ordered dd_put_in_order(dd_task *task, const dd_profile *profile)
{
    dd_order_graph graph = dd_build_order_graph(task, profile);
    const uint32_t unsettled = dd_settle_ties(&graph);
    const uint32_t unsettled_ps = dd_ps_at(&graph, unsettled);
    dd_ordered ordered = {.profile = *profile,
                          .ranks = graph.ranks,
                          .pss = pss_in_order(&graph),
                          .unsettled = unsettled_ps != 0 ? dd_ref_to(DD_PS, unsettled_ps)
                                                         : dd_ref_to(DD_PD, unsettled)};
    ordered.profile.entries = csds_in_order(&graph);
    ordered.profile.css = csss_respelled(task, profile);
    dd_order_graph_free(&graph);
    return ordered;
}

void dd_append_ordered(dd_output *out, const dd_ordered *ordered)
{
    dd_append_in_runtime_order(out, &ordered->profile, ordered->pss,
                               dd_last(&ordered->profile, DD_PS));
}

static void report_unsettled(dd_finding_log *log, dd_bytes input, const dd_profile *profile,
                             dd_ref unsettled)
{
    dd_decoder decoder = dd_decoder_for(log->task, input, &profile->header);
    dd_record record = {0};
    for (size_t at = profile->header.size;
         dd_decode_record(&decoder, at, &record) &&
         dd_ref_to(record.kind, (uint32_t)record.id) != unsettled;) {
        at += record.place.size;
    }
    dd_finding *finding = dd_add_finding(
        log, DD_AMBIGUOUS_ORDER, record.place,
        "%s %" PRIu64
        ": no content tells it from another, and the search for an order is over its budget",
        dd_kind_name(record.kind), record.id);
    finding->kind = record.kind;
    finding->id = record.id;
}

static dd_status canonicalize(dd_task *task, dd_bytes input, dd_sink sink, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    const dd_profile *profile = dd_check_and_load(&log, input);
    if (profile == NULL) {
        return dd_hand_over(&log, findings);
    }
    const dd_ordered ordered = dd_put_in_order(task, profile);
    if (dd_ref_row(ordered.unsettled) != 0) {
        report_unsettled(&log, input, profile, ordered.unsettled);
        dd_hand_over(&log, findings);
        return DD_AMBIGUOUS;
    }
    dd_hand_over(&log, findings);
    dd_output out = {.task = task, .sink = sink};
    dd_append_ordered(&out, &ordered);
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_canonicalize(dd_bytes input, dd_sink sink, dd_findings *findings,
                          const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, canonicalize(task, input, sink, findings));
}
