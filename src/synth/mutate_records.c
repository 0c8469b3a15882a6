/* Drops, repeats, moves or resizes one record. The result decodes as far as the file did, so it
 * tests the rules that tie records together. */
#include "data/decoder.h"
#include "data/encoder.h"
#include "synth/mutate.h"

typedef enum {
    DROP,
    REPEAT,
    MOVE_TO_END,
    ADD_UNDER_NEW_ID,
    RESIZE_LIST,
    CHANGE_COUNT
} change;

/* Decodes a record of this kind, each as likely as the next. Returns false if there is none. */
static bool choose_record(dd_decoder *decoder, size_t start, dd_kind kind, dd_record *record,
                          dd_random *random)
{
    size_t seen = 0;
    size_t chosen = 0;
    for (size_t at = start; at < decoder->input.size && dd_decode_record(decoder, at, record);
         at += record->place.size) {
        if (record->kind == kind && dd_any_index(random, ++seen) == 0) {
            chosen = at;
        }
        dd_tick(decoder->task, "reading", at, decoder->input.size);
    }
    return seen > 0 && dd_decode_record(decoder, chosen, record);
}

/* Returns a copy of a list that has lost its last item, or has it twice. */
static const void *resized(dd_task *task, const void *items, size_t *count, size_t item_size,
                           dd_random *random)
{
    const size_t size = *count * item_size;
    uint8_t *copy = dd_alloc(task, *count + 1, item_size);
    if (size > 0) {
        memcpy(copy, items, size);
        memcpy(copy + size, copy + size - item_size, item_size);
    }
    *count = size > 0 && dd_chance(random, 40) ? *count - 1 : *count + 1;
    return copy;
}

static void resize_list(dd_task *task, dd_record *record, dd_random *random)
{
    dd_ps *ps = &record->ps;
    dd_pd *pd = &record->pd;
    const bool coverage = dd_chance(random, 50);
    if (record->kind == DD_PS && coverage) {
        ps->points = resized(task, ps->points, &ps->point_count, sizeof *ps->points, random);
    } else if (record->kind == DD_PS) {
        ps->sites = resized(task, ps->sites, &ps->site_count, sizeof *ps->sites, random);
    } else if (record->kind == DD_PD && coverage) {
        pd->counts = resized(task, pd->counts, &pd->point_count, sizeof *pd->counts, random);
    } else if (record->kind == DD_PD) {
        pd->slots = resized(task, pd->slots, &pd->slot_count, sizeof *pd->slots, random);
    }
}

void dd_mutate_record(dd_output *out, dd_bytes file, dd_random *random)
{
    dd_header header;
    if (!dd_decode_header(file, &header, &(dd_fault){0}, NULL)) {
        return;
    }
    dd_decoder decoder = dd_decoder_for(out->task, file, &header);
    const change way = dd_below(random, CHANGE_COUNT);
    const dd_kind with_list = dd_chance(random, 50) ? DD_PS : DD_PD;
    const dd_kind kind = way == RESIZE_LIST ? with_list : DD_ANY_OF(random, dd_table_order);
    dd_record record;
    if (!choose_record(&decoder, header.size, kind, &record, random)) {
        dd_decoder_free(&decoder);
        return;
    }
    const size_t start = record.place.offset;
    const size_t end = start + record.place.size;
    if (way == ADD_UNDER_NEW_ID) {
        record.id = ++header.sizes[kind];
    } else if (way == RESIZE_LIST) {
        resize_list(out->task, &record, random);
    }
    dd_append_header(out, &header);
    dd_append(out,
              dd_slice(file, header.size, way == REPEAT || way == ADD_UNDER_NEW_ID ? end : start));
    if (way != DROP && way != MOVE_TO_END) {
        dd_append_record(out, &header, &record);
    }
    dd_append(out, dd_after(file, end));
    if (way == MOVE_TO_END) {
        dd_append_record(out, &header, &record);
    }
    dd_decoder_free(&decoder);
}
