#include "check/index.h"

#include "base/bytes.h"

/* NULL for an id that this file is too small to have. */
static dd_item *make_item(dd_index *x, dd_kind kind, uint64_t id)
{
    dd_table *table = &x->tables[kind];
    if (id == 0 || id > x->most_id) {
        return NULL;
    }
    table->items =
        dd_extend(x->checker->task, table->items, &table->length, (size_t)id, sizeof *table->items);
    return &table->items[id];
}

/* Returns the id as a link, which is 0 if it can have no item. */
static uint32_t mention(dd_index *x, dd_kind kind, uint64_t id)
{
    dd_item *item = make_item(x, kind, id);
    if (item == NULL) {
        x->tables[kind].missing += id != 0;
        return 0;
    }
    item->mentioned = true;
    return (uint32_t)id;
}

static uint32_t index_pd(dd_index *x, const dd_pd *pd)
{
    for (size_t i = 0; i < pd->entry_count; i++) {
        const uint32_t csd = mention(x, DD_CSD, pd->entries[i].csd);
        if (csd != 0) {
            x->tables[DD_CSD].items[csd].call_kind = pd->slots[pd->entries[i].slot];
        }
    }
    const uint32_t ps = mention(x, DD_PS, pd->ps);
    if (ps != 0) {
        x->tables[DD_PS].items[ps].ran = true;
    }
    return ps;
}

static uint32_t index_ps(dd_index *x, const dd_ps *ps)
{
    dd_task *task = x->checker->task;
    x->shapes = dd_grow(task, x->shapes, x->shape_count + 1, sizeof *x->shapes);
    x->shapes[x->shape_count] = (dd_shape){x->site_id_count, ps->site_count, ps->point_count};
    x->site_ids =
        dd_grow(task, x->site_ids, x->site_id_count + ps->site_count, sizeof *x->site_ids);
    for (size_t i = 0; i < ps->site_count; i++) {
        x->site_ids[x->site_id_count++] = mention(x, DD_CSS, ps->sites[i]);
    }
    return dd_index32(task, x->shape_count++);
}

static uint32_t index_links(dd_index *x, const dd_record *record)
{
    switch (record->kind) {
    case DD_CSD:
        return mention(x, DD_PD, record->csd.callee);
    case DD_PD:
        return index_pd(x, &record->pd);
    case DD_CSS:
        return mention(x, DD_PS, record->css.callee);
    case DD_PS:
        return index_ps(x, &record->ps);
    default:
        return 0;
    }
}

static void index_record(dd_index *x, const dd_record *record)
{
    const uint32_t link = index_links(x, record);
    dd_table *table = &x->tables[record->kind];
    dd_item *item = make_item(x, record->kind, record->id);
    if (item == NULL || item->offset != 0) {
        x->doubled |= item != NULL;
        return;
    }
    item->offset = record->place.offset;
    item->link = link;
    item->call_kind = record->kind == DD_CSS ? record->css.kind : item->call_kind;
    table->highest = record->id > table->highest ? record->id : table->highest;
    if (++table->defined == DD_MAX_RECORDS) {
        dd_abandon(x->checker->task, DD_TOO_LARGE);
    }
}

static void count_missing(dd_index *x)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_table *table = &x->tables[kind];
        for (size_t id = 1; id < table->length; id++) {
            const dd_item *item = &table->items[id];
            table->missing += item->mentioned && item->offset == 0;
            x->nameless += item->ran && item->offset == 0;
        }
    }
}

dd_index dd_build_index(dd_checker *checker, dd_gaps gaps)
{
    dd_index x = {.checker = checker,
                  .gaps = gaps,
                  .most_id = dd_min(checker->input.size / DD_SMALLEST_RECORD, DD_MAX_RECORDS)};
    dd_reader reader = dd_reader_for(checker->task, checker->input, &checker->header, gaps);
    reader.stage = "indexing";
    dd_record record;
    mention(&x, DD_PD, checker->header.root);
    while (dd_next_record(&reader, &record)) {
        index_record(&x, &record);
    }
    x.undecodable = reader.failed;
    count_missing(&x);
    return x;
}

void dd_index_free(dd_index *index)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_free(index->tables[kind].items);
    }
    dd_free(index->shapes);
    dd_free(index->site_ids);
}

static uint64_t procedure_of(const dd_index *x, dd_kind kind, uint64_t id)
{
    const dd_item *item = dd_item_of(x, kind, id);
    if (item != NULL && kind == DD_CSD) {
        item = dd_item_of(x, DD_PD, item->link);
    }
    if (item == NULL || kind == DD_PS) {
        return kind == DD_PS ? id : 0;
    }
    return kind == DD_CSS ? item->owner : item->link;
}

size_t dd_procedure_offset(const void *context, dd_kind kind, uint64_t id)
{
    const dd_item *ps = dd_item_of(context, DD_PS, procedure_of(context, kind, id));
    return ps != NULL ? ps->offset : 0;
}

dd_excerpt dd_procedure_name(const dd_index *index, dd_kind kind, uint64_t id)
{
    dd_excerpt name = dd_name_at(index->checker, dd_procedure_offset(index, kind, id));
    if (name.text[0] == '\0') {
        dd_text text = dd_text_in(name.text, sizeof name.text);
        dd_print(&text, "proc static %" PRIu64, procedure_of(index, kind, id));
    }
    return name;
}
