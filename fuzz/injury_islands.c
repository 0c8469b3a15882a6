/* A few true records stand as an island in garbage. The file's links show all that they agree on,
 * so it is known whether they have the points that the search for true records asks for. */
#include "recover/resume.h" /* This has parameters that the type `record` must not precede. */

#include "injury_case.h"

enum {
    ISLANDS = 12,
    GARBAGE = 12, /* In bytes. */
    NEAR_IDS = 64
};

/* The records that were read before the damage are those up to `lost`. */
typedef struct {
    injury_case *c;
    const record *lost;
    uint64_t next_new[TAG_PD + 1]; /* By tag: one more than the last id that they introduce. */
} shore;

static bool was_listed(const record *r, const record *from, const record *to)
{
    return r->parent != NULL && r->parent >= from && r->parent < to;
}

static bool is_shape_known(const shore *s, const record *pd)
{
    bool known = false;
    for (const record *r = s->c->truth.records; r < s->lost; r++) {
        known |= r->pd != NULL && r->target == pd->target;
    }
    return known;
}

static int points_of_itself(const shore *s, const record *r)
{
    size_t calls = 0;
    for (size_t i = 0; r->pd != NULL && i < r->pd->slot_count; i++) {
        calls += r->pd->slots[i].csds.count;
    }
    return r->ps != NULL          ? 4
           : r->css != NULL       ? 2 * (r->css->goal_path.size > 0)
           : r->pd != NULL        ? (calls > 1) + (r->pd->slot_count > 0 && is_shape_known(s, r))
           : is_confirmed_call(r) ? 1 + (r->csd->counters[CALL_SEQS] > 127)
                                  : 0;
}

/* A record is expected if its parent came before it, on the shore or on the island. */
static int points_of_place(const shore *s, const record *first, const record *r)
{
    if (r > first) {
        return was_listed(r, first, r) ? 2 : r->css != NULL;
    }
    if (r->ps == NULL && (r == s->lost || (is_call(r) && r->parent < s->lost))) {
        return 2;
    }
    return s->next_new[r->tag] != 0 && r->id - s->next_new[r->tag] < NEAR_IDS;
}

/* With `next_begins`, the tag and id of `end` are there too. */
static int points_of_island(const shore *s, const record *first, const record *end, bool ends_file,
                            bool next_begins)
{
    int own = 0;
    int points = 0;
    const record *last_call = NULL;
    for (const record *r = first; r < end; r++) {
        if (r == first + 1 && points == 0 && !was_listed(r, first, r)) {
            return 0;
        }
        own += points_of_itself(s, r);
        points += points_of_itself(s, r) + points_of_place(s, first, r) +
                  (is_call(r) && last_call != NULL && r->id == last_call->id + 1);
        last_call = is_call(r) ? r : last_call;
    }
    return points + (ends_file && points > 0) +
           2 * (next_begins && own > 0 && was_listed(end, first, end));
}

static void try_island(const shore *s, dd_reading reading, const dd_sequence *before)
{
    injury_case *c = s->c;
    const record *first = s->lost + draw(c, 1 + draw(c, (size_t)(c->truth.end - s->lost)));
    const record *end = first + 1 + draw(c, dd_min((size_t)(c->truth.end - first), 5));
    const size_t tries = (size_t[]){1, 1, 15, 16, 16, 511, 512}[draw(c, draw(c, 16) == 0 ? 7 : 5)];
    const bool ends_file = draw(c, 4) == 0;
    const bool next_begins = !ends_file && end < c->truth.end && draw(c, 2) == 0;
    const bool is_inside = draw(c, 4) == 0;
    const size_t start = tries + GARBAGE;
    buffer bytes = {0};
    append(&bytes, dd_slice(c->truth.bytes, first->start,
                            next_begins ? skip_numbers(c->truth.bytes, end->start, AT_TARGET)
                                        : end[-1].end));
    if (!ends_file) {
        put_garbage(&bytes, bytes.size, bytes.size, GARBAGE);
    }
    put_garbage(&bytes, 0, 0, start);
    memset(bytes.data, TAG_PS, tries - 1); /* Each of these costs a try, and starts no record. */
    bytes.data[start - 1] = (uint8_t[]){TAG_END, TAG_PD + 1, 0xff}[draw(c, 3)];
    reading.input = bytes_of(bytes);
    dd_searcher searcher = dd_searcher_for(&reading, before);
    const dd_resumption found = dd_find_resumption(&searcher, 0, start + is_inside);
    const int needed = 3 + (tries >= 16) + (tries >= 512) + 2 * is_inside;
    REQUIRE(found.offset >= start && found.foreign.size == 0);
    REQUIRE((found.offset == start) ==
            (points_of_island(s, first, end, ends_file, next_begins) >= needed));
    uint64_t first_ids[TAG_PD + 1] = {0};
    for (const record *r = end; r-- > first;) {
        first_ids[r->tag] = r->id;
    }
    REQUIRE(found.offset != start || memcmp(found.first, first_ids, sizeof first_ids) == 0);
    dd_searcher_free(&searcher);
    free(bytes.data);
}

/* A record that was read may come again, but no other may have its id. */
static void require_known(const dd_reading *reading, dd_record copy)
{
    REQUIRE(!dd_is_new(reading, &copy) && !dd_clashes(reading, &copy));
    if (copy.kind == DD_CSD) {
        copy.csd.callee++;
    } else if (copy.kind == DD_PD) {
        copy.pd.ps += copy.id % 2;
        copy.pd.entry_count += 1 - (size_t)(copy.id % 2);
    } else if (copy.kind == DD_CSS) {
        copy.css.line++;
    } else {
        copy.ps.label.name.size--;
    }
    REQUIRE(dd_clashes(reading, &copy));
}

/* Takes a sequence along the shore. It must expect each record, and refuse it under another id. */
static void walk_shore(shore *s, const dd_reading *reading, dd_sequence *sequence)
{
    dd_decoder decoder = dd_decoder_for(reading->task, s->c->truth.bytes, &reading->stated);
    for (const record *r = s->c->truth.records; r < s->lost; r++) {
        dd_record found;
        REQUIRE(dd_decode_record(&decoder, r->start, &found));
        require_known(reading, found);
        dd_record other = found;
        other.id += r->id % 2 == 0 ? 1 : UINT64_MAX;
        REQUIRE(dd_follows(sequence, found.kind, &found));
        REQUIRE(r->ps != NULL || !dd_follows(sequence, found.kind, &other));
        for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
            REQUIRE(dd_due_id(sequence, kind) == (kind == r->tag && r->ps == NULL ? r->id : 0));
        }
        dd_advance(sequence, found.kind, &found);
    }
    for (const record *r = s->c->truth.records; r < s->c->truth.end; r++) {
        const bool is_known = r < s->lost || (is_call(r) && r->parent < s->lost);
        REQUIRE(!is_call(r) || dd_is_pending(sequence, r->id) == (is_known && r >= s->lost));
        const bool is_just_listed = r->css != NULL && r->parent == s->lost - 1;
        s->next_new[r->tag] += (is_known || is_just_listed) && r->ps == NULL;
    }
}

static dd_status try_islands(dd_task *task, shore *s)
{
    const dd_bytes file = s->c->truth.bytes;
    const dd_reading reading = dd_read_file(task, dd_slice(file, 0, s->lost->start), false);
    dd_sequence before = dd_sequence_from_start(task);
    walk_shore(s, &reading, &before);
    for (size_t i = 0; i < ISLANDS; i++) {
        try_island(s, reading, &before);
    }
    return DD_OK;
}

static dd_status try_islands_as_task(shore *s)
{
    DD_RETURN_AS_TASK(NULL, NULL, try_islands(task, s));
}

void leave_islands(injury_case *c)
{
    const linked_file *f = &c->truth;
    const record *limit = draw(c, 4) == 0 ? f->end : f->statics + 1;
    shore s = {c,
               f->records + 1 + draw(c, (size_t)(limit - f->records) - 1),
               {[TAG_CSS] = 1, [TAG_CSD] = 1, [TAG_PD] = 1}};
    REQUIRE(try_islands_as_task(&s) == DD_OK);
}
