/* What a file holds, and where its bytes go. A PS is given the bytes of its own record, its CSSs,
 * its PDs, and the CSDs to those. */
#include "base/sort.h"
#include "data/goal_path.h"
#include "data/grammar.h"
#include "data/locate.h"
#include "deepdata/report.h"
#include "report/any_file.h"
#include "report/tree.h"

typedef struct {
    uint64_t bytes;
    uint32_t owner; /* A PS. */
} part;

typedef struct {
    dd_label label;
    uint32_t id;
} named_ps;

typedef struct {
    dd_task *task;
    dd_census *census;
    const dd_reading *reading;
    part *parts[DD_KIND_COUNT]; /* By row. A CSD's bytes go to its PD. A PS that ran owns itself. */
    named_ps *pss;
    size_t ps_count;
} measurer;

static void measure_field(void *context, const dd_span *span)
{
    dd_census *census = context;
    if (span->encoding == DD_NUMBER) {
        census->numbers++;
        census->number_bytes += span->place.size;
    } else if (span->encoding == DD_STRING) {
        census->string_bytes += span->place.size;
    }
}

static uint32_t row_of(const measurer *m, dd_kind kind, uint64_t id)
{
    return dd_find_row(&m->reading->ids[kind], id);
}

static part *part_of(const measurer *m, dd_kind kind, uint64_t id)
{
    return &m->parts[kind][row_of(m, kind, id)];
}

static void measure_ps(measurer *m, const dd_record *record)
{
    const dd_ps *ps = &record->ps;
    m->census->points += ps->point_count;
    for (size_t i = 0; i < ps->site_count; i++) {
        part_of(m, DD_CSS, ps->sites[i])->owner = row_of(m, DD_PS, record->id);
    }
    m->pss = dd_grow(m->task, m->pss, m->ps_count + 1, sizeof *m->pss);
    m->pss[m->ps_count++] = (named_ps){ps->label, row_of(m, DD_PS, record->id)};
}

static void measure_record(measurer *m, const dd_record *record)
{
    m->census->records[record->kind]++;
    m->census->bytes[record->kind] += record->place.size;
    if (record->kind == DD_CSD) {
        part_of(m, DD_PD, record->csd.callee)->bytes += record->place.size;
        return;
    }
    part *own = part_of(m, record->kind, record->id);
    own->bytes += record->place.size;
    if (record->kind == DD_PD) {
        own->owner = row_of(m, DD_PS, record->pd.ps);
    } else if (record->kind == DD_CSS) {
        m->census->sites[record->css.kind]++;
    } else if (record->kind == DD_PS) {
        measure_ps(m, record);
    }
}

DD_FLATTEN static void measure_records(measurer *m)
{
    const dd_tracer tracer = {measure_field, m->census};
    dd_scan scan = dd_scan_from(m->reading, m->census->header.size);
    dd_record record = {0};
    if (!m->reading->start_damaged) {
        dd_trace_at(&scan.decoder, 0, &tracer);
    }
    for (; dd_scan_has_record(&scan) &&
           dd_read_record_at(&scan.decoder, scan.offset, &record, &tracer) && record.kind != DD_END;
         scan.offset += record.place.size) {
        measure_record(m, &record);
        dd_tick(m->task, "measuring", scan.offset, scan.decoder.input.size);
    }
}

static void add_to_owners(measurer *m, dd_kind kind)
{
    for (size_t row = 1; row <= m->reading->ids[kind].rows; row++) {
        const part p = m->parts[kind][row];
        part *ps = &m->parts[DD_PS][p.owner];
        ps->bytes += p.bytes;
        m->census->procs_run += kind == DD_PD && ps->owner == 0 && p.owner != 0;
        ps->owner = kind == DD_PD ? p.owner : ps->owner;
    }
}

/* Makes room in a list for this size and returns the place, or NULL if it is too small. */
static dd_weight *place_in(dd_weight *list, uint64_t bytes)
{
    size_t at = DD_HEAVIEST;
    while (at > 0 && list[at - 1].bytes < bytes) {
        at--;
    }
    if (at == DD_HEAVIEST) {
        return NULL;
    }
    memmove(list + at + 1, list + at, (DD_HEAVIEST - 1 - at) * sizeof *list);
    list[at].bytes = bytes;
    return &list[at];
}

static int compare_modules(const void *context, uint32_t a, uint32_t b)
{
    const named_ps *pss = context;
    return dd_compare_bytes(pss[a].label.module, pss[b].label.module);
}

static void rank_by_size(measurer *m)
{
    const uint32_t *order = dd_sorted_range(m->task, 0, m->ps_count, compare_modules, m->pss);
    uint64_t module_bytes = 0;
    for (size_t i = 0; i < m->ps_count; i++) {
        const named_ps *ps = &m->pss[order[i]];
        part *p = &m->parts[DD_PS][ps->id];
        dd_weight *place = place_in(m->census->heaviest_procs, p->bytes);
        if (place != NULL) {
            memcpy(place->name, dd_label_excerpt(&ps->label).text, sizeof place->name);
        }
        module_bytes += p->bytes;
        p->bytes = 0; /* In a damaged file, another PS may have its id. */
        if (i + 1 < m->ps_count && compare_modules(m->pss, order[i], order[i + 1]) == 0) {
            continue;
        }
        place = place_in(m->census->heaviest_modules, module_bytes);
        if (place != NULL) {
            memcpy(place->name, dd_excerpt_of(ps->label.module).text, sizeof place->name);
        }
        m->census->modules++;
        module_bytes = 0;
    }
}

/* Fills in all that the records tell, without their graph. */
static void count_records(dd_task *task, const dd_reading *reading, dd_census *census)
{
    measurer m = {.task = task, .census = census, .reading = reading};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        m.parts[kind] =
            dd_alloc(task, kind != DD_CSD ? (size_t)reading->ids[kind].rows + 1 : 0, sizeof(part));
    }
    measure_records(&m);
    add_to_owners(&m, DD_PD);
    add_to_owners(&m, DD_CSS);
    dd_free(m.parts[DD_PD]);
    rank_by_size(&m);
}

typedef struct {
    dd_census *census;
    const dd_profile *profile;
    bool *reached; /* By coverage point. */
} graph_counter;

static dd_next count_pd(void *context, const dd_context *entered)
{
    const graph_counter *c = context;
    dd_census *census = c->census;
    bool *reached = c->reached + c->profile->ps[entered->proc].points.first;
    for (uint32_t i = 0; i < dd_shape_of(c->profile, entered->id)->point_count; i++) {
        reached[i] |= dd_coverage_count(c->profile, entered->id, i) != 0;
    }
    const bool is_head = entered->id == entered->head;
    const bool is_leaf = entered->size == 1 && is_head;
    census->cliques += is_head;
    census->mutual_cliques += is_head && entered->clique_size > 1;
    census->largest_clique = dd_max((size_t)census->largest_clique, entered->clique_size);
    census->depth = dd_max((size_t)census->depth, entered->depth);
    census->leaves += is_leaf;
    census->branches += !is_leaf;
    return DD_GO_ON;
}

static void count_graph(dd_task *task, const dd_profile *p, bool valid, dd_census *census)
{
    graph_counter c = {census, p, dd_alloc(task, p->used.points, sizeof *c.reached)};
    const dd_tree tree = dd_build_tree(task, p);
    dd_walk_tree(&tree, &(dd_walker){.enter = count_pd, .context = &c});
    census->call_seqs = tree.subtrees[dd_root(p)].total.of[DD_COST_CALL_SEQS];
    for (uint32_t id = 1; id <= dd_last(p, DD_PS); id++) {
        const dd_ps_row *ps = &p->ps[id];
        for (uint32_t i = ps->points.first; i < dd_run_end(ps->points); i++) {
            const bool in_file = valid || !dd_leads_nowhere(p->points[i].goal_path);
            census->points_reached += in_file && (c.reached[i] || p->points[i].count != 0);
        }
    }
}

dd_status dd_count_file(dd_finding_log *log, const dd_any_file *file, dd_census *result,
                        dd_findings *findings)
{
    dd_task *task = log->task;
    if (file->reading.profile == NULL) {
        return dd_hand_over(log, findings);
    }
    dd_census census = {.header = file->header, .call_seqs = file->header.call_seqs};
    count_records(task, &file->reading, &census);
    census.bytes[DD_END] = file->reading.input.size - census.header.size;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        census.bytes[DD_END] -= census.bytes[kind];
    }
    dd_caveats *caveats = dd_alloc(task, 1, sizeof *caveats);
    if (file->has_graph) {
        dd_find_caveats(file->reading.profile, caveats);
        count_graph(task, file->reading.profile, file->at_fault == NULL, &census);
    }
    uint8_t *program = dd_alloc(task, census.header.program.size, 1);
    dd_put_bytes(program, census.header.program);
    const dd_status verdict = dd_hand_over(log, findings);
    dd_keep(program);
    dd_keep(caveats);
    census.caveats = caveats;
    census.header.program.data = program;
    *result = census;
    return verdict;
}

void dd_census_free(dd_census *census)
{
    dd_free((void *)census->header.program.data);
    dd_free((void *)census->caveats);
    *census = (dd_census){0};
}
