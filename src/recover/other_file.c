/* Bytes of another file can follow a profile, or stand in it: two files were joined, two runs wrote
 * to one name, or a disk gave it a stray sector. */
#include "base/bytes.h"
#include "data/record_rules.h"
#include "recover/recovery.h"

enum {
    LONGEST_COMPARED = 4096, /* This much of two stretches tells whether they are one. */
    LONGEST_STRAY = 1 << 20, /* More of another file than this is no stray piece. */
    SHORTEST_TAIL = 512,     /* Fewer bytes than this can look like records by chance. */
};

/* How many bytes of another file follow its first line in the runtime's order. */
static size_t extent_of_second_file(dd_task *task, dd_bytes second)
{
    dd_header header;
    if (!dd_decode_header(second, &header, &(dd_fault){0}, NULL)) {
        return 1;
    }
    dd_decoder decoder = dd_decoder_for(task, second, &header);
    dd_order_walker walker = dd_walker_at_start(task);
    size_t at = header.size;
    for (dd_record record; dd_decode_record(&decoder, at, &record) && record.kind != DD_END &&
                           dd_is_sound(task, &header, &record) &&
                           dd_walk_past(&walker, &record, true);) {
        at += record.place.size;
    }
    dd_decoder_free(&decoder);
    dd_free(walker.frames);
    dd_spend(task, at);
    return at;
}

/* A stray sector can begin like a file too. It breaks off soon, and records resume after it. */
static bool is_stray(dd_recovery *r)
{
    dd_searcher *s = &r->searcher;
    const dd_bytes input = r->reading->input;
    const dd_bytes second = dd_after(input, r->second_file);
    const dd_place piece = {r->second_file, extent_of_second_file(r->reading->task, second)};
    const bool was_mixed = s->mixed;
    s->limit = dd_min(input.size, piece.offset + piece.size + LONGEST_STRAY);
    const bool stray = piece.size < second.size / 2 &&
                       dd_find_resumption(s, piece.offset + piece.size, 0).offset < s->limit;
    s->mixed = was_mixed;
    s->stray = stray ? piece : s->stray;
    return stray;
}

/* A copy of this file's own header is only a repeated block.
 */
void dd_stop_at_second_file(dd_recovery *r, const dd_gap *gap)
{
    const dd_bytes input = r->reading->input;
    const dd_header *header = &r->reading->profile->header;
    const size_t from = r->reader->held != 0 ? r->reader->held : dd_max(r->reader->offset, 1);
    if (r->second_file < from) {
        r->second_file = dd_find(input, from, DD_ANY_MAGIC);
        const dd_bytes second = dd_after(input, r->second_file);
        const size_t compared = dd_min(dd_min(second.size, header->size), LONGEST_COMPARED);
        const bool differs =
            dd_has_prefix(second, DD_PROCREP_MAGIC) ||
            (dd_has_prefix(input, DD_ANY_MAGIC) && memcmp(second.data, input.data, compared) != 0);
        r->is_joined = differs && !gap->after_whole && !is_stray(r);
    }
    r->searcher.limit = gap->after_whole || r->is_joined ? r->second_file : input.size;
}

/* Two runs that write one file at once leave the end of the longer one after the shorter. A copy of
 * the file's own end is only a repeated block. */
bool dd_is_other_runs_tail(const dd_recovery *r, const dd_gap *gap)
{
    const dd_bytes input = r->reading->input;
    const dd_place tail = {r->reader->offset, r->searcher.limit - r->reader->offset};
    const dd_bytes sample =
        dd_slice(input, tail.offset, tail.offset + dd_min(tail.size, LONGEST_COMPARED));
    return gap->after_whole && tail.size > SHORTEST_TAIL &&
           !(tail.size <= tail.offset && dd_repeats(input, tail.offset - tail.size, tail)) &&
           dd_bytes_in_runs(r->reading->task, sample, &r->reading->profile->header) >=
               sample.size / 2;
}
