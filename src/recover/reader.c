/* The one loop that reads Deep.data. It stores each record that fits those before it, and calls
 * damage.c at one that does not. It applies no rule across records: check/ does that afterwards. */
#include "recover/reader.h"

#include "data/grammar.h"
#include "data/record_rules.h"

DD_INLINE uint32_t row_for(dd_reading *r, dd_kind kind, uint64_t id)
{
    dd_ids *ids = &r->ids[kind];
    return DD_LIKELY(id <= ids->dense) ? (uint32_t)id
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
        for (size_t i = 0; i < record->pd.entry_count; i++) {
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

/* The runtime numbers PSs in the order in which it first mentions them. */
DD_INLINE void follow_ps_numbering(dd_reader *r, dd_kind kind, const dd_record *record)
{
    const uint64_t ps = kind == DD_PD    ? record->pd.ps
                        : kind == DD_PS  ? record->id
                        : kind == DD_CSS ? record->css.callee
                                         : 0;
    if (!DD_LIKELY(ps < r->next_ps)) {
        r->reading.misfits += ps > r->next_ps;
        r->next_ps = ps + 1;
    }
}

/* Takes a record that ends at `end`. If its id is 0 or taken, it is stored after the loop, so that
 * the other ids stay dense. */
DD_INLINE void take(dd_reader *reader, dd_kind kind, dd_record *record, size_t end, bool faulty)
{
    dd_reading *r = &reader->reading;
    dd_profile *p = r->profile;
    uint32_t row = row_for(r, kind, record->id);
    follow_ps_numbering(reader, kind, record);
    if (!DD_LIKELY(row != 0 && !dd_is_defined(p, kind, row))) {
        row = 0;
        if (reader->held != 0) {
            dd_mark_held(reader, DD_BEFORE_BREAK); /* A repeated block may begin inside it. */
        }
        add_located(r->task, &r->spares, dd_ref_to(kind, 0), reader->offset);
    } else {
        if (!DD_LIKELY(r->records[kind]++ > 0)) {
            r->first_offset[kind] = reader->offset;
        }
        r->call_seqs += kind == DD_CSD ? record->csd.counters[DD_CALL_SEQS] : 0;
        r->quanta += kind == DD_CSD ? record->csd.counters[DD_QUANTA] : 0;
        translate_references(r, &reader->decoder, kind, record);
        dd_store_in_row(r->task, p, kind, row, record);
        if (faulty) {
            add_located(r->task, &r->faulty, dd_ref_to(kind, row), reader->offset);
        }
    }
    if (p->has_numbers) {
        dd_store_order(r->task, p, dd_ref_to(kind, row));
    }
    reader->before = reader->held;
    reader->held = reader->offset;
    reader->offset = end;
}

static void take_decoded(dd_reader *reader, dd_record *record, bool faulty)
{
    if (!dd_follows(&reader->sequence, record->kind, record)) {
        dd_rejoin(&reader->sequence, false);
    }
    dd_advance(&reader->sequence, record->kind, record);
    take(reader, record->kind, record, reader->offset + record->place.size, faulty);
}

void dd_take_record(dd_reader *reader, unsigned marks)
{
    dd_record record;
    dd_decode_record(&reader->decoder, reader->offset, &record);
    take_decoded(reader, &record,
                 dd_has_faults(reader->reading.task, &reader->reading.profile->header, &record));
    if (marks != 0) {
        dd_mark_held(reader, marks);
    }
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
    r->profile->used.order -= r->profile->has_numbers;
    reader->offset = reader->held;
    reader->held = 0;
}

void dd_mark_held(dd_reader *reader, unsigned mark)
{
    dd_reading *r = &reader->reading;
    dd_record record;
    dd_decode_record(&reader->decoder, reader->held, &record);
    if (r->spares.count == 0 || r->spares.items[r->spares.count - 1].offset != reader->held) {
        const uint32_t row = dd_find_row(&r->ids[record.kind], record.id);
        r->profile->marks[record.kind][row] |= (uint16_t)mark;
        r->last_before_break = (dd_located){dd_ref_to(record.kind, row), reader->held};
    }
}

/* `kind` is a constant in each use, so that each kind of record has its own copy of this. */
DD_INLINE bool take_quickly(dd_reader *r, dd_cursor *c, dd_kind kind)
{
    dd_record record;
    if (!DD_LIKELY(dd_read_record(&r->decoder, c, kind, &record) &&
                   dd_is_plainly_faultless(kind, &record))) {
        return false;
    }
    if (r->reading.ordered) {
        if (!DD_LIKELY(dd_follows(&r->sequence, kind, &record))) {
            return false;
        }
        dd_advance(&r->sequence, kind, &record);
    }
    take(r, kind, &record, dd_offset(c), false);
    return true;
}

/* Takes CSDs and PDs as take_if_it_fits would, for as long as there is nothing unusual in them. */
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
 * a static with a fault has to be looked into, even where it is the record that is due. */
static bool take_if_it_fits(dd_reader *r, dd_record *record)
{
    const dd_reading *reading = &r->reading;
    const dd_header *header = &reading->profile->header;
    const bool faulty = dd_has_faults(reading->task, header, record);
    const bool may_swallow = faulty && !r->complete &&
                             (record->kind == DD_PS || record->kind == DD_CSS) &&
                             !dd_is_sound(reading->task, header, record);
    const bool fits =
        reading->ordered
            ? dd_follows(&r->sequence, record->kind, record) && !may_swallow
            : r->complete || (dd_is_new(reading, record) && dd_looks_true(reading, record));
    if (fits) {
        take_decoded(r, record, faulty);
    }
    return fits;
}

/* A false record can run to the end of the file, which would take quadratic time. So once the
 * search is in haste, a record must decode within the search's window. */
static void take_while_records_fit(dd_reader *r)
{
    const bool is_limited =
        dd_spare_budget(&r->searcher) == 0 && r->reading.misfits > 0 && !r->complete;
    dd_record record;
    do {
        dd_tick(r->reading.task, "reading", r->offset, r->decoder.input.size);
        if (r->complete || (r->reading.ordered && !is_limited)) {
            take_usual_records(r);
        }
    } while ((!is_limited || dd_peek(&r->searcher, r->offset, &record)) &&
             dd_decode_record(&r->decoder, r->offset, &record) && record.kind != DD_END &&
             take_if_it_fits(r, &record));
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

static bool can_go_on(dd_reader *r)
{
    dd_record record;
    return r->offset < r->reading.input.size &&
           (!r->assumed ||
            (dd_decode_record(&r->decoder, r->offset, &record) && record.kind != DD_END));
}

/* Returns a reading with no profile if it rested on an assumption that proved false. */
static dd_reading read_records(dd_task *task, dd_bytes input, const dd_header *header,
                               dd_read_options options, bool may_assume)
{
    dd_reader r = {.reading = {.task = task,
                               .input = input,
                               .profile = dd_new_profile(task, header, options.with_numbers),
                               .budget = task->budget,
                               .ordered = true},
                   .decoder = dd_decoder_for(task, input, header),
                   .sequence = dd_sequence_from_start(task),
                   .offset = header->size,
                   .next_ps = 1,
                   .may_assume = may_assume};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        r.reading.ids[kind] =
            (dd_ids){.claimed = header->sizes[kind], .most = input.size / DD_SMALLEST_RECORD};
    }
    r.decoder.may_skip_counts = !options.with_numbers;
    r.searcher = dd_searcher_for(&r.reading, &r.sequence);
    r.searcher.foreign = options.foreign;
    for (take_while_records_fit(&r); can_go_on(&r); take_while_records_fit(&r)) {
        if (options.stop_at_misfit) {
            r.reading.misfits++;
            break;
        }
        dd_get_past_trouble(&r);
    }
    const bool holds = !r.assumed || (r.offset == input.size && dd_is_complete(&r));
    r.reading.profile->header.root = row_for(&r.reading, DD_PD, header->root);
    store_spares(&r);
    dd_searcher_free(&r.searcher);
    dd_decoder_free(&r.decoder);
    dd_free(r.sequence.pending);
    if (!holds) {
        dd_reading_free(&r.reading);
    }
    return r.reading;
}

dd_reading dd_read_records(dd_task *task, dd_bytes input, const dd_header *header,
                           dd_read_options options)
{
    const dd_reading reading =
        read_records(task, input, header, options, !dd_sizes_unwritten(header));
    return reading.profile != NULL ? reading : read_records(task, input, header, options, false);
}
