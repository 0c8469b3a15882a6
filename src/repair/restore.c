#include "data/locate.h"
#include "data/ports.h"
#include "repair/remains.h"

/* Bytes to leave out, or to replace by a number. */
typedef struct {
    dd_place place;
    bool is_call_seqs;
    uint32_t calls;
} patch;

typedef struct {
    dd_task *task;
    const dd_remains *remains;
    dd_decoder locator;
    size_t *offsets[DD_KIND_COUNT]; /* By id. */
    size_t lengths[DD_KIND_COUNT];
    uint64_t counts[DD_KIND_COUNT];
    uint32_t call_seqs; /* Their sum, once patched. */
    patch *patches;
    size_t patch_count;
} restorer;

static void add_patch(restorer *r, patch p)
{
    r->patches = dd_grow(r->task, r->patches, r->patch_count + 1, sizeof *r->patches);
    r->patches[r->patch_count++] = p;
}

static void survey_csd(restorer *r, const dd_record *record)
{
    const dd_csd *csd = &record->csd;
    uint32_t counters[DD_COUNTER_COUNT];
    dd_narrow_counters(csd, counters);
    const uint32_t calls = (uint32_t)dd_port_sum(counters);
    if ((csd->mask & dd_counter_bits[DD_CALL_SEQS]) == 0) {
        return;
    }
    r->call_seqs += calls;
    if (csd->counters[DD_CALL_SEQS] != calls) {
        const size_t nth = dd_counter_position(csd->mask, DD_CALL_SEQS);
        add_patch(r, (patch){dd_locate(&r->locator, record->place.offset, FIELD_COUNTER, nth), true,
                             calls});
    }
}

/* Returns false at a record that only salvage can deal with. */
static bool survey_record(restorer *r, const dd_record *record)
{
    const dd_kind kind = record->kind;
    if (record->id > r->remains->bytes.size / DD_SMALLEST_RECORD) {
        return false;
    }
    r->offsets[kind] =
        dd_extend(r->task, r->offsets[kind], &r->lengths[kind], (size_t)record->id, sizeof(size_t));
    size_t *first = &r->offsets[kind][record->id];
    if (*first != 0) {
        add_patch(r, (patch){.place = record->place});
        return dd_repeats(r->remains->bytes, *first, record->place);
    }
    *first = record->place.offset;
    r->counts[kind] += kind != DD_END;
    if (kind == DD_CSD) {
        survey_csd(r, record);
    }
    return true;
}

static bool survey(restorer *r)
{
    const dd_remains *remains = r->remains;
    dd_reader reader = dd_reader_for(r->task, remains->bytes, &remains->header, remains->gaps);
    dd_record record;
    bool fine = true;
    for (size_t at = reader.offset; fine && dd_next_record(&reader, &record); at = reader.offset) {
        if (record.place.offset > at) {
            add_patch(r, (patch){.place = {at, record.place.offset - at}});
        }
        fine = survey_record(r, &record);
    }
    for (dd_kind kind = DD_END; kind < DD_KIND_COUNT; kind++) {
        dd_free(r->offsets[kind]);
    }
    return fine;
}

static void write_patched(const restorer *r, dd_journal *journal, dd_output *out)
{
    const dd_remains *remains = r->remains;
    const dd_gaps gaps = remains->gaps;
    const bool call_seqs_confirmed = r->call_seqs == remains->header.call_seqs;
    size_t copied = 0;
    for (size_t i = 0; i < r->patch_count; i++) {
        const patch *p = &r->patches[i];
        if (p->is_call_seqs && !call_seqs_confirmed) {
            continue;
        }
        dd_append(out, dd_slice(remains->bytes, copied, p->place.offset));
        copied = p->place.offset + p->place.size;
        if (p->is_call_seqs) {
            dd_append_number(out, p->calls);
            dd_note_fix(journal, FIX_CALL_SEQS, p->place.offset);
        } else if (remains->bytes.data[p->place.offset] != DD_END) {
            dd_note_fix(journal, FIX_REPEAT, p->place.offset);
        }
    }
    const bool padded = gaps.count > 0 && gaps.items[gaps.count - 1].end == remains->bytes.size;
    dd_append(out, dd_slice(remains->bytes, copied,
                            padded ? gaps.items[gaps.count - 1].start : remains->bytes.size));
}

bool dd_restore(dd_journal *journal, const dd_remains *remains, dd_output *out)
{
    for (size_t i = 0; i < remains->gaps.count; i++) {
        if (!dd_is_padding(remains->bytes, &remains->gaps.items[i])) {
            return false;
        }
    }
    restorer r = {.task = journal->task,
                  .remains = remains,
                  .locator = dd_decoder_for(journal->task, remains->bytes, &remains->header)};
    if (!survey(&r)) {
        return false;
    }
    dd_note_sizes(journal, &remains->header, r.counts, remains->gaps);
    write_patched(&r, journal, out);
    uint8_t *sizes = out->data + dd_sizes_offset(&remains->header);
    for (size_t i = 0; i < DD_COUNT_OF(dd_table_order); i++) {
        sizes = dd_put_u64(sizes, r.counts[dd_table_order[i]]);
    }
    return !journal->report.lossy;
}
