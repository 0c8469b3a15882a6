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
    part *items; /* By id. */
    size_t length;
} part_table;

typedef struct {
    dd_label label;
    uint32_t id;
} named_proc;

typedef struct {
    dd_task *task;
    dd_census *census;
    uint64_t most_id;
    part_table tables[DD_KIND_COUNT]; /* A CSD's bytes go to its PD. A PS that ran owns itself. */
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

/* An id that the file is too small to have counts as 0. */
static uint32_t tame(const scales *s, uint64_t id)
{
    return id <= s->most_id ? (uint32_t)id : 0;
}

static part *part_of(scales *s, dd_kind kind, uint64_t id)
{
    part_table *table = &s->tables[kind];
    table->items = dd_extend(s->task, table->items, &table->length, tame(s, id), sizeof(part));
    return &table->items[tame(s, id)];
}

static void weigh_ps(scales *s, const dd_record *record)
{
    const dd_ps *ps = &record->ps;
    s->census->points += ps->point_count;
    for (size_t i = 0; i < ps->site_count; i++) {
        part_of(s, DD_CSS, ps->sites[i])->owner = tame(s, record->id);
    }
    s->procs = dd_grow(s->task, s->procs, s->proc_count + 1, sizeof *s->procs);
    s->procs[s->proc_count++] = (named_proc){ps->label, tame(s, record->id)};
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
        own->owner = tame(s, record->pd.ps);
    } else if (record->kind == DD_CSS) {
        s->census->sites[record->css.kind]++;
    } else if (record->kind == DD_PS) {
        weigh_ps(s, record);
    }
}

/* The records from `start` up to a gap or the end. */
DD_FLATTEN static void weigh_stretch(scales *s, dd_decoder *decoder, size_t start, size_t end)
{
    const dd_tracer tracer = {weigh_field, s->census};
    dd_record record = {0};
    for (size_t at = start; at < end && dd_read_record(decoder, at, &record, &tracer);
         at += record.place.size) {
        weigh_record(s, &record);
        dd_tick(s->task, "measuring", at, decoder->input.size);
    }
}

static void charge_owners(scales *s, dd_kind kind)
{
    for (size_t id = 1; id < s->tables[kind].length; id++) {
        const part p = s->tables[kind].items[id];
        part *proc = part_of(s, DD_PS, p.owner);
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
        part *p = part_of(s, DD_PS, proc->id);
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

void dd_measure_records(dd_task *task, const dd_remains *remains, dd_census *census)
{
    scales s = {.task = task,
                .census = census,
                .most_id = dd_min((size_t)dd_most_id(remains->bytes.size), DD_MAX_RECORDS)};
    dd_decoder decoder = dd_decoder_for(task, remains->bytes, &remains->header);
    dd_trace_at(&decoder, 0, &(dd_tracer){weigh_field, census});
    size_t start = remains->header.size;
    for (size_t i = 0; i < remains->gaps.count; i++) {
        weigh_stretch(&s, &decoder, start, remains->gaps.items[i].start);
        start = remains->gaps.items[i].end;
    }
    weigh_stretch(&s, &decoder, start, remains->bytes.size);
    charge_owners(&s, DD_PD);
    charge_owners(&s, DD_CSS);
    dd_free(s.tables[DD_PD].items);
    rank_by_weight(&s);
}
