/* The model numbers things densely, as they are first mentioned, so a wild id costs no memory. */
#include "repair/wreck.h"

typedef struct {
    dd_wreck *wreck;
    dd_reader reader;
    uint64_t most_id;
    uint32_t *ids[DD_KIND_COUNT]; /* From the file's to the model's; 0 until mentioned. */
    size_t lengths[DD_KIND_COUNT];
    size_t offset;        /* Of the record in hand. */
    uint64_t announced;   /* The callee of the record before it, if that is a CSD. */
    bool *came_announced; /* By node. */
    size_t came_announced_length;
} gatherer;

DD_INLINE uint32_t id_in_model(gatherer *g, dd_kind kind, uint64_t id)
{
    if (id == 0 || id > g->most_id) {
        dd_note_fix(g->wreck->journal, FIX_BAD_ID, g->offset);
        return dd_new_id(g->wreck, kind);
    }
    g->ids[kind] =
        dd_extend(g->wreck->task, g->ids[kind], &g->lengths[kind], (size_t)id, sizeof(uint32_t));
    if (g->ids[kind][id] == 0) {
        g->ids[kind][id] = dd_add_id(g->wreck->task, g->wreck->profile, kind);
    }
    return g->ids[kind][id];
}

/* A record's lists are the decoder's, and are changed there. */
static void translate_links(gatherer *g, dd_record *record)
{
    dd_decoder *decoder = &g->reader.decoder;
    if (record->kind == DD_CSD) {
        record->csd.callee = id_in_model(g, DD_PD, record->csd.callee);
        dd_mend_csd(g->wreck, record);
    } else if (record->kind == DD_PD) {
        record->pd.ps = id_in_model(g, DD_PS, record->pd.ps);
        for (size_t i = 0; i < record->pd.entry_count; i++) {
            decoder->entries[i].csd = id_in_model(g, DD_CSD, decoder->entries[i].csd);
        }
        dd_mend_counts(g->wreck, record, decoder->numbers);
    } else if (record->kind == DD_PS) {
        for (size_t i = 0; i < record->ps.site_count; i++) {
            decoder->numbers[i] = id_in_model(g, DD_CSS, decoder->numbers[i]);
        }
    } else if (record->css.kind == DD_NORMAL) {
        record->css.callee = id_in_model(g, DD_PS, record->css.callee);
    }
}

DD_INLINE void set_origin(dd_wreck *w, dd_kind kind, uint32_t id, size_t offset)
{
    dd_origins *o = &w->origins[kind];
    o->offsets = dd_extend(w->task, o->offsets, &o->length, id, sizeof *o->offsets);
    o->offsets[id] = offset;
}

/* Returns the id for a second record that claims `id`. Of two PDs, the true one is that which
 * follows a call to it. */
static uint32_t settle_claim(gatherer *g, dd_kind kind, uint32_t id)
{
    dd_wreck *w = g->wreck;
    const uint32_t spare = dd_new_id(w, kind);
    if (kind == DD_CSD) {
        dd_push_id(w->task, &w->second_edges, &w->second_edge_count, spare);
        return spare;
    }
    dd_note_fix(w->journal, FIX_SECOND_ID, g->offset);
    if (kind != DD_PD || g->announced != id || g->came_announced[id]) {
        return spare;
    }
    w->profile->nodes[spare] = w->profile->nodes[id];
    set_origin(w, kind, spare, dd_origin(w, kind, id));
    return id;
}

static void gather_record(gatherer *g, dd_record *record)
{
    dd_wreck *w = g->wreck;
    uint32_t id = id_in_model(g, record->kind, record->id);
    const size_t first = dd_origin(w, record->kind, id);
    if (first != 0 && dd_repeats(w->remains->bytes, first, record->place)) {
        dd_note_fix(w->journal, FIX_REPEAT, g->offset);
        return;
    }
    id = first != 0 ? settle_claim(g, record->kind, id) : id;
    if (record->kind == DD_PD) {
        g->came_announced =
            dd_extend(w->task, g->came_announced, &g->came_announced_length, id, sizeof(bool));
        g->came_announced[id] = g->announced == id;
    }
    record->id = id;
    translate_links(g, record);
    dd_store(w->task, w->profile, record);
    set_origin(w, record->kind, id, g->offset);
    w->origins[record->kind].count++;
    g->announced = record->kind == DD_CSD ? record->csd.callee : 0;
}

static bool lacks_any(const dd_wreck *w, dd_kind kind)
{
    const uint64_t count = w->origins[kind].count;
    return count < dd_last(w->profile, kind) || count < w->remains->header.sizes[kind];
}

DD_FLATTEN void dd_gather(dd_wreck *w)
{
    const dd_remains *remains = w->remains;
    gatherer g = {.wreck = w,
                  .reader = dd_reader_for(w->task, remains->bytes, &remains->header, remains->gaps),
                  .most_id = dd_most_id(remains->bytes.size)};
    w->profile = dd_new_profile(w->task, &remains->header);
    dd_record record;
    while (dd_next_record(&g.reader, &record) && record.kind != DD_END) {
        g.offset = record.place.offset;
        gather_record(&g, &record);
    }
    const uint64_t root = remains->header.root;
    w->profile->header.root = root < g.lengths[DD_PD] ? g.ids[DD_PD][root] : 0;
    w->measurements_lost = lacks_any(w, DD_CSD) || lacks_any(w, DD_PD);
    uint64_t counts[DD_KIND_COUNT] = {0};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        counts[kind] = w->origins[kind].count;
        dd_free(g.ids[kind]);
    }
    dd_free(g.came_announced);
    dd_note_sizes(w->journal, &remains->header, counts, remains->gaps);
}
