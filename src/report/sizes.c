/* Where the bytes of a file go. A procedure has its PS and CSSs, its PDs, and the CSDs to those. */
#include "base/sort.h"
#include "data/grammar.h"
#include "data/locate.h"
#include "report/census.h"

typedef struct {
    uint64_t bytes;
    uint32_t owner; /* A PS. */
} part;

typedef struct {
    dd_label label;
    uint32_t id;
} named_proc;

typedef struct {
    dd_task *task;
    dd_census *census;
    const dd_reading *reading;
    part *parts[DD_KIND_COUNT]; /* By row. A CSD's bytes go to its PD. A PS that ran owns itself. */
    named_proc *procs;
    size_t proc_count;
} scales;

static void weigh_field(void *context, const dd_span *span)
{
    dd_census *census = context;
    if (span->encoding == DD_NUMBER) {
        census->numbers++;
        census->number_bytes += span->place.size;
    } else if (span->encoding == DD_STRING) {
        census->string_bytes += span->place.size;
    }
}

static uint32_t row_of(const scales *s, dd_kind kind, uint64_t id)
{
    return dd_find_row(&s->reading->ids[kind], id);
}

static part *part_of(const scales *s, dd_kind kind, uint64_t id)
{
    return &s->parts[kind][row_of(s, kind, id)];
}

static void weigh_ps(scales *s, const dd_record *record)
{
    const dd_ps *ps = &record->ps;
    s->census->points += ps->point_count;
    for (size_t i = 0; i < ps->site_count; i++) {
        part_of(s, DD_CSS, ps->sites[i])->owner = row_of(s, DD_PS, record->id);
    }
    s->procs = dd_grow(s->task, s->procs, s->proc_count + 1, sizeof *s->procs);
    s->procs[s->proc_count++] = (named_proc){ps->label, row_of(s, DD_PS, record->id)};
}

static void weigh_record(scales *s, const dd_record *record)
{
    s->census->records[record->kind]++;
    s->census->bytes[record->kind] += record->place.size;
    if (record->kind == DD_CSD) {
        part_of(s, DD_PD, record->csd.callee)->bytes += record->place.size;
        return;
    }
    part *own = part_of(s, record->kind, record->id);
    own->bytes += record->place.size;
    if (record->kind == DD_PD) {
        own->owner = row_of(s, DD_PS, record->pd.ps);
    } else if (record->kind == DD_CSS) {
        s->census->sites[record->css.kind]++;
    } else if (record->kind == DD_PS) {
        weigh_ps(s, record);
    }
}

DD_FLATTEN static void weigh_records(scales *s)
{
    const dd_tracer tracer = {weigh_field, s->census};
    dd_scan scan = dd_scan_from(s->reading, s->census->header.size);
    dd_record record = {0};
    if (!s->reading->start_damaged) {
        dd_trace_at(&scan.decoder, 0, &tracer);
    }
    for (; dd_scan_has_record(&scan) &&
           dd_read_record_of(&scan.decoder, scan.offset, DD_KIND_COUNT, &record, &tracer) &&
           record.kind != DD_END;
         scan.offset += record.place.size) {
        weigh_record(s, &record);
        dd_tick(s->task, "measuring", scan.offset, scan.decoder.input.size);
    }
}

static void charge_owners(scales *s, dd_kind kind)
{
    for (size_t row = 1; row <= s->reading->ids[kind].rows; row++) {
        const part p = s->parts[kind][row];
        part *proc = &s->parts[DD_PS][p.owner];
        proc->bytes += p.bytes;
        s->census->procs_run += kind == DD_PD && proc->owner == 0 && p.owner != 0;
        proc->owner = kind == DD_PD ? p.owner : proc->owner;
    }
}

/* Makes room in a list for this weight and returns the place, or NULL if it is too light. */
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
    const named_proc *procs = context;
    return dd_compare_bytes(procs[a].label.module, procs[b].label.module);
}

static void rank_by_weight(scales *s)
{
    const uint32_t *order = dd_sorted_range(s->task, 0, s->proc_count, compare_modules, s->procs);
    uint64_t module_bytes = 0;
    for (size_t i = 0; i < s->proc_count; i++) {
        const named_proc *proc = &s->procs[order[i]];
        part *p = &s->parts[DD_PS][proc->id];
        dd_weight *place = place_in(s->census->heaviest_procs, p->bytes);
        if (place != NULL) {
            memcpy(place->name, dd_label_excerpt(&proc->label).text, sizeof place->name);
        }
        module_bytes += p->bytes;
        p->bytes = 0; /* In a damaged file, another PS may have its id. */
        if (i + 1 < s->proc_count && compare_modules(s->procs, order[i], order[i + 1]) == 0) {
            continue;
        }
        place = place_in(s->census->heaviest_modules, module_bytes);
        if (place != NULL) {
            memcpy(place->name, dd_excerpt_of(proc->label.module).text, sizeof place->name);
        }
        s->census->modules++;
        module_bytes = 0;
    }
}

void dd_measure_records(dd_task *task, const dd_reading *reading, dd_census *census)
{
    scales s = {.task = task, .census = census, .reading = reading};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        s.parts[kind] =
            dd_alloc(task, kind != DD_CSD ? (size_t)reading->ids[kind].rows + 1 : 0, sizeof(part));
    }
    weigh_records(&s);
    charge_owners(&s, DD_PD);
    charge_owners(&s, DD_CSS);
    dd_free(s.parts[DD_PD]);
    rank_by_weight(&s);
}
