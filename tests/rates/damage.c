#include "damage.h"

#include "conversions.h"
#include "injuries.h"
#include "mutator.h"
#include "respell.h"

static size_t below(dd_random *random, size_t bound)
{
    return dd_below(random, (uint32_t)bound);
}

static buffer copy_of(dd_bytes bytes)
{
    buffer copy = {0};
    append(&copy, bytes);
    return copy;
}

static buffer only_bytes(injured_file file)
{
    free(file.origins);
    return file.bytes;
}

/* Half of the files are left as they are. */
static buffer perhaps_injured(buffer file, dd_random *random)
{
    if (file.size == 0 || dd_chance(random, 50)) {
        return file;
    }
    const buffer result = only_bytes(with_random_injuries(bytes_of(file), random));
    free(file.data);
    return result;
}

/* Most of a small profile is names, so most damage is drawn from the part before them. */
static size_t draw_extent(const linked_file *f, dd_random *random)
{
    return dd_chance(random, 70) ? f->statics->start : f->bytes.size;
}

static buffer injured_up_to(dd_bytes file, size_t end, dd_random *random)
{
    const injury_kind kind = dd_below(random, INJURY_SEVERAL);
    buffer result = only_bytes(with_injury(dd_slice(file, 0, end), kind, random));
    append(&result, dd_after(file, kind == INJURY_CUT ? file.size : end));
    return result;
}

static buffer one_injury(const subject *s, dd_random *random)
{
    return injured_up_to(s->truth.bytes, draw_extent(&s->truth, random), random);
}

static buffer several_injuries(const subject *s, dd_random *random)
{
    return only_bytes(with_random_injuries(s->truth.bytes, random));
}

static buffer injured_header(const subject *s, dd_random *random)
{
    const size_t end = s->truth.records[below(random, 4)].start;
    return perhaps_injured(injured_up_to(s->truth.bytes, end, random), random);
}

static size_t draw_offset(const linked_file *f, dd_random *random)
{
    return below(random, dd_chance(random, 10) ? f->records->start : draw_extent(f, random));
}

static buffer one_bit(const subject *s, dd_random *random)
{
    const buffer file = copy_of(s->truth.bytes);
    const size_t at = draw_offset(&s->truth, random);
    file.data[at] ^= (uint8_t)(1U << below(random, 8));
    return file;
}

/* A byte is added, dropped or changed. */
static buffer one_byte(const subject *s, dd_random *random)
{
    buffer file = copy_of(s->truth.bytes);
    const size_t at = draw_offset(&s->truth, random);
    const size_t edit = below(random, 3);
    const uint8_t byte = (uint8_t)(dd_chance(random, 30) ? 0 : dd_random_bits(random));
    splice(&file, at, at + (edit != 0), (dd_bytes){&byte, edit != 1});
    return file;
}

static buffer killed_writer(const subject *s, dd_random *random)
{
    const size_t lost = below(random, s->truth.bytes.size - s->truth.totals);
    buffer file = unsized(s->truth.bytes);
    file.size -= dd_chance(random, 70) ? lost : 0;
    return perhaps_injured(file, random);
}

static buffer converted(const subject *s, dd_random *random)
{
    buffer file = copy_of(s->truth.bytes);
    const conversion kind = dd_below(random, CONVERSION_COUNT);
    const code_page page = dd_below(random, CODE_PAGE_COUNT);
    append(&file, dd_bytes_of(dd_chance(random, 15) ? "\r\n" : ""));
    convert_file(&file, kind, page, kind == UTF16_BIG || dd_chance(random, 30));
    return perhaps_injured(file, random);
}

/* A block of another run replaces the same bytes, or that run follows from some place on. The
 * header and the root are spared, since the file would otherwise be that run's. */
static buffer mixed_runs(const subject *s, dd_random *random)
{
    buffer file = copy_of(s->truth.bytes);
    const dd_bytes other = bytes_of(dd_chance(random, 80) ? s->other_run : s->other_build);
    const size_t size = dd_min(file.size, other.size);
    const size_t start = dd_min(size, s->truth.records->end + draw_offset(&s->truth, random));
    const size_t end = start + below(random, (size - start) >> below(random, 4));
    if (dd_chance(random, 75)) {
        splice(&file, start, end, dd_slice(other, start, end));
    } else {
        splice(&file, dd_chance(random, 70) ? start : file.size, file.size, other);
    }
    return perhaps_injured(file, random);
}

/* Runs of whole records are dropped, repeated or moved. */
static buffer misplaced_records(const subject *s, dd_random *random)
{
    const linked_file *f = &s->truth;
    const size_t count = (size_t)((dd_chance(random, 70) ? f->statics : f->end) - f->records);
    buffer file = copy_of(dd_slice(f->bytes, 0, f->records->start));
    size_t next = 0;
    for (uint32_t jumps = 1 + dd_streak(random, 60); jumps > 0; jumps--) {
        const size_t end = next + below(random, (count - next) >> below(random, 3));
        append(&file, dd_slice(f->bytes, f->records[next].start, f->records[end].start));
        next = dd_chance(random, 50) ? below(random, count) : dd_min(end + 1, count - 1);
    }
    append(&file, dd_after(f->bytes, f->records[next].start));
    return file;
}

static buffer added_tail(const subject *s, dd_random *random)
{
    buffer file = copy_of(s->truth.bytes);
    const uint32_t zeros = dd_chance(random, 50) ? 100 : 30;
    file.size -= dd_chance(random, 50) ? below(random, 200) : 0;
    for (uint32_t size = 1 + dd_streak(random, 90); size > 0; size--) {
        const uint8_t byte = (uint8_t)(dd_chance(random, zeros) ? 0 : dd_random_bits(random));
        append(&file, (dd_bytes){&byte, 1});
    }
    return perhaps_injured(file, random);
}

static buffer other_order(const subject *s, dd_random *random)
{
    const buffer scrambled = respelled(s->truth.bytes, dd_random_bits(random));
    const buffer file = injured_up_to(bytes_of(scrambled), scrambled.size, random);
    free(scrambled.data);
    return file;
}

static buffer wrong_fields(const subject *s, dd_random *random)
{
    return dd_chance(random, 50) ? edited(s->truth.bytes, random)
                                 : mutated(s->truth.bytes, dd_random_bits(random));
}

const family families[FAMILY_COUNT] = {{"one", one_injury, 10, 5, false},
                                       {"several", several_injuries, 4, 5, false},
                                       {"header", injured_header, 4, 5, false},
                                       {"bit", one_bit, 4, 70, false},
                                       {"byte", one_byte, 2, 50, false},
                                       {"killed", killed_writer, 2, 5, false},
                                       {"text", converted, 2, 5, false},
                                       {"mixed", mixed_runs, 3, 5, false},
                                       {"order", other_order, 2, 5, false},
                                       {"fields", wrong_fields, 4, 5, false},
                                       {"records", misplaced_records, 4, 5, false},
                                       {"tail", added_tail, 1, 5, false},
                                       {"donor", several_injuries, 4, 0, true}};
