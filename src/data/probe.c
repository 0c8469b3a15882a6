#include "data/probe.h"

#include <string.h>

enum {
    /* With the credit spent, this much is still decoded of a record in and out of a run. */
    RUN_WINDOW = 16384,
    SEARCH_WINDOW = 256,
    /* A run of this many records is believed. Fewer will do where the boundary is natural. */
    CONVINCING_RUN = 5,
    NATURAL_RUN = 2,
    /* With the credit spent, no run is followed further than this. */
    LONG_RUN = 32,
};

DD_INLINE bool peek_within(dd_prober *p, size_t offset, size_t least_window, dd_record *record)
{
    const uint64_t window = p->credit > least_window ? p->credit : least_window;
    const bool narrowed = window < p->input.size - offset;
    p->decoder.input.size = narrowed ? offset + (size_t)window : p->input.size;
    const bool decoded = dd_decode_record(&p->decoder, offset, record);
    dd_fault *fault = &p->decoder.fault;
    const size_t cost =
        decoded ? record->place.size : fault->place.offset + fault->place.size - offset;
    p->credit -= cost < p->credit ? cost : p->credit;
    if (!decoded && narrowed &&
        (fault->code == DD_TRUNCATED || fault->code == DD_COUNT_TOO_LARGE)) {
        fault->code = DD_GARBLED_BYTES;
    }
    return decoded;
}

bool dd_peek(dd_prober *prober, size_t offset, dd_record *record)
{
    return peek_within(prober, offset, RUN_WINDOW, record);
}

typedef struct {
    size_t end;
    size_t repeats_end; /* Of the records at its start whose ids are taken. */
    uint64_t length;
    uint64_t first[DD_KIND_COUNT];
    dd_vote vote;
} run;

static bool continue_run(dd_prober *p, const run *r, const dd_record *record)
{
    return (r->length >= NATURAL_RUN || dd_looks_true(&p->evidence, record)) &&
           dd_advance_if_fits(p, &p->trial, record);
}

/* Follows records from `start` for as long as they fit together. */
static run follow_run(dd_prober *p, size_t start, bool on_path)
{
    run r = {.end = start, .repeats_end = start};
    dd_record record;
    if (!peek_within(p, start, SEARCH_WINDOW, &record) || (record.padded && !on_path)) {
        return r;
    }
    dd_rejoin(&p->trial);
    while (continue_run(p, &r, &record)) {
        dd_cast_vote(&p->evidence, &record, &r.vote);
        r.first[record.kind] = r.first[record.kind] != 0 ? r.first[record.kind] : record.id;
        if (r.repeats_end == r.end && dd_set_has(&p->evidence.defined[record.kind], record.id)) {
            r.repeats_end += record.place.size;
        }
        r.length++;
        r.end += record.place.size;
        if (r.end == p->input.size || (p->credit == 0 && r.length >= LONG_RUN) ||
            !dd_peek(p, r.end, &record)) {
            break;
        }
    }
    return r;
}

static void pass_over(dd_prober *p, const dd_record *record, dd_resumption *found)
{
    dd_rejoin(&p->trial);
    const bool jumbled = p->ordered && record->kind != DD_END && !dd_follows(&p->trial, record);
    found->passed[record->kind]++;
    found->misnumbered += jumbled || dd_clashes(&p->evidence, record);
    found->unlikely += record->kind != DD_END && !dd_looks_true(&p->evidence, record);
}

/* Decodes straight on from `path` until it reaches `offset`. SIZE_MAX once it has failed. */
static size_t walk_to(dd_prober *p, size_t path, size_t offset, dd_resumption *found)
{
    dd_record record;
    while (path < offset) {
        if (!dd_peek(p, path, &record) || (record.kind == DD_END && path + 1 < p->input.size)) {
            return SIZE_MAX;
        }
        pass_over(p, &record, found);
        path += record.place.size;
    }
    return path;
}

static void note_foreign(dd_resumption *found, size_t start, size_t end)
{
    const size_t first = found->foreign.size > 0 ? found->foreign.offset : start;
    found->foreign = (dd_place){first, end - first};
}

/* Returns where to search next, which is where it is now if records resume there. */
static size_t judge_place(dd_prober *p, bool on_path, bool inside, dd_resumption *found)
{
    const size_t start = found->offset;
    const run r = follow_run(p, start, on_path);
    const bool natural = !inside && (on_path || r.end == p->input.size) && r.repeats_end == start;
    if (r.length < (natural ? NATURAL_RUN : CONVINCING_RUN)) {
        return start + 1;
    }
    if (dd_is_foreign(r.vote) || (p->wary && r.vote.compared < 2 + r.vote.conflicts)) {
        note_foreign(found, start, r.end);
        return r.end;
    }
    if (found->foreign.size > 0 && start == found->foreign.offset + found->foreign.size) {
        return start + 1; /* This record may begin with the other run's bytes. */
    }
    if (r.repeats_end == start) {
        memcpy(found->first, r.first, sizeof found->first);
    }
    return r.repeats_end;
}

static size_t next_tag(const uint8_t *data, size_t at, size_t limit)
{
    while (at < limit && (data[at] == DD_END || data[at] >= DD_KIND_COUNT)) {
        at++;
    }
    return at;
}

dd_resumption dd_find_resumption(dd_prober *prober, size_t start, size_t limit, bool inside)
{
    dd_resumption found = {.offset = start};
    size_t path = inside ? SIZE_MAX : start;
    while (found.offset < limit) {
        found.offset = next_tag(prober->input.data, found.offset, limit);
        if (found.offset == limit) {
            break;
        }
        dd_tick(prober->decoder.task, "looking for damage", found.offset, prober->input.size);
        path = walk_to(prober, path, found.offset, &found);
        const size_t next = judge_place(prober, path == found.offset, inside, &found);
        if (next == found.offset) {
            break;
        }
        found.offset = dd_min(next, limit);
    }
    found.in_step = walk_to(prober, path, found.offset, &found) == found.offset;
    return found;
}
