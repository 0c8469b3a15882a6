#include "read/reader.h"

#include "data/grammar.h"
#include "data/record_rules.h"

/* An id that is not stored needs no row, and stands for itself. */
DD_INLINE uint32_t row_for(dd_reading *r, dd_kind kind, uint64_t id)
{
    dd_ids *ids = &r->ids[kind];
    return DD_LIKELY(id <= ids->dense) || !dd_is_stored(r, kind)
               ? (uint32_t)id
               : dd_far_row(r->task, ids, r->profile, kind, id);
}

/* Turns the ids that a record mentions into rows. Its lists are the decoder's, and change there. */
DD_INLINE void translate_references(dd_reading *r, dd_decoder *decoder, dd_kind kind,
                                    dd_record *record)
{
    if (kind == DD_CSD) {
        record->csd.callee = row_for(r, DD_PD, record->csd.callee);
    } else if (kind == DD_PD) {
        record->pd.ps = row_for(r, DD_PS, record->pd.ps);
        for (size_t i = 0; r->profile->has_dynamics && i < record->pd.entry_count; i++) {
            decoder->entries[i].csd = row_for(r, DD_CSD, decoder->entries[i].csd);
        }
    } else if (kind == DD_CSS) {
        record->css.callee = row_for(r, DD_PS, record->css.callee);
    } else {
        for (size_t i = 0; i < record->ps.site_count; i++) {
            decoder->numbers[i] = row_for(r, DD_CSS, decoder->numbers[i]);
        }
    }
}

DD_COLD static void add_located(dd_task *task, dd_located_list *list, dd_ref ref, size_t offset)
{
    list->items = dd_grow(task, list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (dd_located){ref, offset};
}

/* A record whose id is 0 or taken is stored after the loop, so that the other ids stay dense. */
DD_COLD static void put_aside(dd_reader *r, dd_kind kind)
{
    if (r->held != 0) {
        dd_mark_held(r, DD_BEFORE_BREAK); /* A repeated block may begin inside it. */
    }
    add_located(r->reading.task, &r->reading.spares, dd_ref_to(kind, 0), r->offset);
    r->reading.was_walked = false;
}

/* Counts and stores a record, whose ids become rows. Returns its row, or 0 if it is put aside. */
DD_INLINE uint32_t keep(dd_reader *reader, dd_kind kind, dd_record *record, bool faulty)
{
    dd_reading *r = &reader->reading;
    const uint32_t row = row_for(r, kind, record->id);
    r->misfits += !dd_mention_ps(&reader->walker, kind, record);
    if (dd_is_stored(r, kind) && !DD_LIKELY(row != 0 && !dd_is_defined(r->profile, kind, row))) {
        put_aside(reader, kind);
        return 0;
    }
    if (!DD_LIKELY(r->records[kind]++ > 0)) {
        r->first_offset[kind] = reader->offset;
    }
    r->call_seqs += kind == DD_CSD ? record->csd.counters[DD_CALL_SEQS] : 0;
    r->quanta += kind == DD_CSD ? record->csd.counters[DD_QUANTA] : 0;
    translate_references(r, &reader->decoder, kind, record);
    if (dd_is_stored(r, kind)) {
        dd_store_in_row(r->task, r->profile, kind, row, record);
    }
    if (faulty) {
        add_located(r->task, &r->faulty, dd_ref_to(kind, row), reader->offset);
    }
    return row;
}

DD_INLINE uint32_t take_csd(dd_reader *r, dd_record *record, bool faulty)
{
    dd_order_walker *w = &r->walker;
    dd_event *event = dd_add_event(&r->events);
    *event = (dd_event){.slot = DD_NO_SLOT, .is_odd = faulty};
    if (DD_LIKELY(w->count > w->floor)) {
        const dd_frame *top = &w->frames[w->count - 1];
        event->caller = top->pd;
        event->depth = top->depth;
        event->slot = r->slots[top->slots_end - (size_t)(top->csds.end - top->csds.next)];
    }
    dd_advance_csd(w, record->id, record->csd.callee);
    event->csd = keep(r, DD_CSD, record, faulty);
    event->callee = event->csd != 0 ? (uint32_t)record->csd.callee : 0;
    return event->csd;
}

/* The event of the call that led to a PD is still the last one, and is completed here. */
DD_INLINE uint32_t take_pd(dd_reader *r, dd_record *record, bool faulty)
{
    dd_order_walker *w = &r->walker;
    dd_profile *p = r->reading.profile;
    const dd_pd *pd = &record->pd;
    if (!DD_LIKELY(w->previous == DD_CSD && r->events.count > 0)) {
        *dd_add_event(&r->events) = (dd_event){.slot = DD_NO_SLOT};
    }
    dd_event *event = &r->events.items[r->events.count - 1];
    dd_frame *frame =
        dd_advance_pd(w, record->id, pd->entry_count > 0 ? pd->entries[0].csd : 0, pd->entry_count);
    event->callee = keep(r, DD_PD, record, faulty);
    event->enters = event->callee != 0;
    if (DD_LIKELY(event->enters)) {
        event->ps = (uint32_t)pd->ps;
        event->shape = p->has_dynamics ? p->pd[event->callee].shape : dd_shape_for(w->task, p, pd);
    }
    if (frame != NULL) {
        const size_t start = frame > w->frames ? frame[-1].slots_end : 0;
        const uint32_t first_slot = p->shapes[event->shape].kinds.first;
        *frame = (dd_frame){frame->csds, event->callee, event->depth + 1, start + pd->entry_count};
        r->slots = dd_grow(w->task, r->slots, frame->slots_end, sizeof *r->slots);
        for (size_t i = 0; i < pd->entry_count; i++) {
            r->slots[start + i] = first_slot + (uint32_t)pd->entries[i].slot;
        }
    }
    return event->callee;
}

/* The events of a reading that has left the order would be nonsense, so nobody hears them. */
DD_COLD static void leave_order(dd_reader *r)
{
    r->reading.was_walked = false;
    r->reading.misfits += r->is_complete;
    r->events.listener.hear = NULL;
    dd_rejoin(&r->walker, r->is_complete);
}

/* Takes a record that ends at `end`, and that follows or comes just after dd_rejoin. */
DD_INLINE void take(dd_reader *r, dd_kind kind, dd_record *record, size_t end, bool faulty)
{
    uint32_t row = 0;
    if (kind == DD_CSD) {
        row = take_csd(r, record, faulty);
    } else if (kind == DD_PD) {
        row = take_pd(r, record, faulty);
    } else {
        dd_advance_static(&r->walker, record);
        row = keep(r, kind, record, faulty);
    }
    if (r->reading.profile->has_numbers) {
        dd_store_order(r->reading.task, r->reading.profile, dd_ref_to(kind, row));
    }
    r->before = r->held;
    r->held = r->offset;
    r->offset = end;
}

static void take_any(dd_reader *r, dd_record *record, bool faulty)
{
    if (!dd_follows(&r->walker, record->kind, record)) {
        leave_order(r);
    }
    take(r, record->kind, record, r->offset + record->place.size, faulty);
}

static bool has_faults(const dd_reader *r, const dd_record *record)
{
    return dd_has_faults(r->reading.task, &r->reading.profile->header, record);
}

void dd_take_record(dd_reader *reader, unsigned marks)
{
    dd_record record;
    dd_decode_record(&reader->decoder, reader->offset, &record);
    take_any(reader, &record, has_faults(reader, &record));
    if (marks != 0) {
        dd_mark_held(reader, marks);
    }
}

/* `kind` is a constant in each use, so that each kind of record has its own copy of this. */
DD_INLINE bool take_quickly(dd_reader *r, dd_cursor *c, dd_kind kind)
{
    dd_record record;
    if (!DD_LIKELY(dd_read_record(&r->decoder, c, kind, &record) &&
                   dd_is_plainly_faultless(&r->reading.profile->header, kind, &record))) {
        return false;
    }
    if (!DD_LIKELY(dd_follows(&r->walker, kind, &record))) {
        if (!r->is_complete) {
            return false;
        }
        leave_order(r);
    }
    take(r, kind, &record, dd_offset(c), false);
    return true;
}

/* Takes CSDs and PDs for as long as there is nothing unusual in them. */
DD_FLATTEN static void take_usual_records(dd_reader *r)
{
    dd_cursor c = dd_cursor_at(r->decoder.input, r->offset, NULL, NULL);
    for (bool taken = true; taken;) {
        dd_tick(r->reading.task, "reading", r->offset, r->decoder.input.size);
        const dd_kind tag = dd_read_tag(&c);
        taken = tag == DD_CSD ? take_quickly(r, &c, DD_CSD)
                              : tag == DD_PD && take_quickly(r, &c, DD_PD);
    }
}

/* A false length makes a string swallow the records after it, and the rest may decode by chance. So
 * a static with an error has to be looked into, even where it is the record that is due. */
bool dd_fits(dd_reader *reader, const dd_record *record)
{
    return dd_follows(&reader->walker, record->kind, record) &&
           (record->kind == DD_CSD || record->kind == DD_PD ||
            dd_is_sound(reader->reading.task, &reader->reading.profile->header, record));
}

bool dd_is_at_end(dd_reader *reader)
{
    if (dd_is_end_token(reader->reading.input, reader->offset)) {
        reader->reading.end_token = reader->offset++;
    }
    return reader->offset == reader->reading.input.size;
}

bool dd_read_on(dd_reader *reader)
{
    dd_reader *r = reader;
    dd_record record;
    for (take_usual_records(r);
         dd_decode_record(&r->decoder, r->offset, &record) && record.kind != DD_END;
         take_usual_records(r)) {
        const bool faulty = has_faults(r, &record);
        if (!r->is_complete &&
            !(faulty ? dd_fits(r, &record) : dd_follows(&r->walker, record.kind, &record))) {
            return false;
        }
        take_any(r, &record, faulty);
    }
    return dd_is_at_end(r);
}

static bool drop_if_last(dd_located_list *list, size_t offset)
{
    const bool is_last = list->count > 0 && list->items[list->count - 1].offset == offset;
    list->count -= is_last;
    return is_last;
}

void dd_give_back_held(dd_reader *reader)
{
    dd_reading *r = &reader->reading;
    dd_record record;
    dd_decode_record(&reader->decoder, reader->held, &record);
    drop_if_last(&r->faulty, reader->held);
    r->last_before_break = (dd_located){0};
    if (!drop_if_last(&r->spares, reader->held)) {
        dd_clear_row(r->profile, record.kind, dd_find_row(&r->ids[record.kind], record.id));
        r->records[record.kind]--;
        r->call_seqs -= record.kind == DD_CSD ? record.csd.counters[DD_CALL_SEQS] : 0;
        r->quanta -= record.kind == DD_CSD ? record.csd.counters[DD_QUANTA] : 0;
    }
    reader->events.count -= record.kind == DD_CSD;
    if (record.kind == DD_PD) {
        dd_event *call = &reader->events.items[reader->events.count - 1];
        call->enters = false;
        call->ps = 0;
    }
    r->profile->used.order -= r->profile->has_numbers;
    reader->offset = reader->held;
    reader->held = 0;
}

void dd_mark_held(dd_reader *reader, unsigned mark)
{
    dd_reading *r = &reader->reading;
    dd_record record;
    dd_decode_record(&reader->decoder, reader->held, &record);
    if (dd_is_stored(r, record.kind) &&
        (r->spares.count == 0 || r->spares.items[r->spares.count - 1].offset != reader->held)) {
        const uint32_t row = dd_find_row(&r->ids[record.kind], record.id);
        r->profile->marks[record.kind][row] |= (uint16_t)mark;
        r->last_before_break = (dd_located){dd_ref_to(record.kind, row), reader->held};
    }
}

static void note_mentions(dd_reader *r)
{
    const dd_order_walker *w = &r->walker;
    const uint64_t next[DD_KIND_COUNT] = {
        [DD_CSD] = w->next_new[DD_CSD], [DD_PD] = w->next_new[DD_PD] + dd_is_pd_due(w)};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        uint64_t *mentioned = &r->reading.mentioned[kind];
        *mentioned = next[kind] > *mentioned ? next[kind] - 1 : *mentioned;
    }
}

void dd_pass_gap(dd_reader *reader, const dd_gap *gap)
{
    dd_reading *r = &reader->reading;
    r->gaps = dd_grow(r->task, r->gaps, r->gap_count + 1, sizeof *r->gaps);
    r->gaps[r->gap_count++] = *gap;
    note_mentions(reader);
    dd_rejoin(&reader->walker, false);
    reader->offset = gap->end;
    reader->held = 0;
}

void dd_note_break(dd_reader *reader, size_t end)
{
    dd_reader *r = reader;
    if (r->reading.first_break.size == 0) {
        size_t from = r->offset;
        from = r->held != 0 && end - r->held <= DD_LONGEST_BREAK ? r->held : from;
        from = from == r->held && r->before != 0 && end - r->before <= DD_LONGEST_BREAK ? r->before
                                                                                        : from;
        r->reading.first_break = (dd_place){from, end - from};
    }
}

void dd_begin_reading(dd_reader *reader, dd_task *task, dd_bytes input, const dd_header *header,
                      dd_detail detail)
{
    *reader = (dd_reader){.reading = {.task = task,
                                      .input = input,
                                      .profile = dd_new_profile(task, header, detail),
                                      .stated = *header,
                                      .budget = task->budget,
                                      .ordered = true},
                          .decoder = dd_decoder_for(task, input, header),
                          .walker = dd_walker_at_start(task),
                          .offset = header->size};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        reader->reading.ids[kind] =
            (dd_ids){.claimed = header->sizes[kind], .most = input.size / DD_SMALLEST_RECORD};
    }
    reader->decoder.may_skip_counts = detail != DD_EVERYTHING;
}

/* The references come first, because the map of ids must not grow once it has a spare row. */
static void store_spares(dd_reader *reader)
{
    dd_reading *r = &reader->reading;
    dd_profile *p = r->profile;
    dd_record record;
    for (size_t i = 0; i < r->spares.count; i++) {
        dd_decode_record(&reader->decoder, r->spares.items[i].offset, &record);
        translate_references(r, &reader->decoder, record.kind, &record);
    }
    for (size_t i = 0, position = 0; i < r->spares.count; i++) {
        dd_located *spare = &r->spares.items[i];
        dd_decode_record(&reader->decoder, spare->offset, &record);
        const uint32_t row = dd_spare_row(r->task, &r->ids[record.kind], p, record.kind, record.id);
        spare->ref = dd_ref_to(record.kind, row);
        if (dd_has_faults(r->task, &p->header, &record)) {
            add_located(r->task, &r->faulty, spare->ref, spare->offset);
        }
        translate_references(r, &reader->decoder, record.kind, &record);
        dd_store_in_row(r->task, p, record.kind, row, &record);
        p->marks[record.kind][row] |= DD_SPARE;
        while (p->has_numbers && dd_ref_row(p->order[position]) != 0) {
            position++;
        }
        if (p->has_numbers) {
            p->order[position] = spare->ref;
        }
    }
}

dd_reading dd_end_reading(dd_reader *reader)
{
    dd_reading *r = &reader->reading;
    dd_flush_events(&reader->events);
    note_mentions(reader);
    r->profile->header.root = row_for(r, DD_PD, r->profile->header.root);
    store_spares(reader);
    dd_decoder_free(&reader->decoder);
    dd_free(reader->walker.frames);
    dd_free(reader->slots);
    return *r;
}
