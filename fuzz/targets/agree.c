/* The library and the reference checker say the same of every input, and of copies in which a few
 * fields have values at the limits of the rules. */
#include "generators/pieces.h"
#include "reference/model.h"

static void append_number(buffer *b, uint64_t value, bool padded)
{
    uint8_t bytes[11] = {0};
    size_t at = sizeof bytes;
    do {
        at--;
        bytes[at] = (uint8_t)(value % 128 + (at < sizeof bytes - 1 ? 128 : 0));
        value /= 128;
    } while (value != 0);
    bytes[at - 1] = 0x80;
    append(b, dd_after((dd_bytes){bytes, sizeof bytes}, at - padded));
}

/* Each name of a field is about as likely as any other, however often it stands in the file. */
static const ref_field *pick_field(const ref_profile *p, dd_random *random)
{
    const ref_field *best = p->fields;
    uint64_t best_rank = 0;
    const uint64_t salt = dd_random_bits(random);
    for (const ref_field *f = p->fields; f < p->fields + p->field_count; f++) {
        dd_random by_name = {salt ^ seed_from(dd_bytes_of(f->name))};
        const uint64_t rank = dd_random_bits(&by_name) << 32 | dd_below(random, UINT32_MAX);
        best = rank >= best_rank ? f : best;
        best_rank = rank >= best_rank ? rank : best_rank;
    }
    return dd_chance(random, 50) ? best : &p->fields[dd_below(random, (uint32_t)p->field_count)];
}

static void append_changed(buffer *b, dd_bytes bytes, const ref_field *field, dd_random *random)
{
    const uint64_t near[] = {0,
                             1,
                             2,
                             3,
                             field->value + 1,
                             field->value / 2,
                             field->value - (field->value > 0),
                             UINT32_MAX,
                             UINT64_C(1) << 32};
    const uint64_t value = near[dd_below(random, DD_COUNT_OF(near))];
    if (field->string.bytes != NULL) {
        buffer text = {0};
        append_piece(&text, "|lost+found|__Initialise__|TypeSpecOf__x|\xff|c1;|c01;|main|\xc3\xa9",
                     random);
        append(&text, (dd_bytes){(const uint8_t *)"", dd_chance(random, 20)});
        append_number(b, text.size, dd_chance(random, 10));
        append(b, bytes_of(text));
        free(text.data);
    } else if (field->number_size > 0) {
        append_number(b, value, dd_chance(random, 10));
    } else {
        append(b, (dd_bytes){&(uint8_t){(uint8_t)value}, 1});
        append(b, dd_after(bytes, 1));
    }
}

/* A record is dropped or doubled, or a field is changed. */
static buffer changed(dd_bytes file, const ref_profile *p, dd_random *random)
{
    buffer b = {0};
    if (p->starts.count > 1 && dd_chance(random, 15)) {
        const uint64_t *start = p->starts.items + dd_below(random, (uint32_t)p->starts.count - 1);
        const bool doubles = dd_chance(random, 50);
        append(&b, dd_slice(file, 0, (size_t)start[doubles]));
        append(&b, dd_after(file, (size_t)start[!doubles]));
        return b;
    }
    const ref_field *field = pick_field(p, random);
    const size_t end = field->place.offset + field->place.size;
    append(&b, dd_slice(file, 0, field->place.offset));
    append_changed(&b, dd_slice(file, field->place.offset, end), field, random);
    append(&b, dd_after(file, end));
    return b;
}

/* Each copy is made from the one before, for as long as they decode. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    buffer file = {0};
    append(&file, (dd_bytes){data, size});
    dd_random random = {~seed_from(bytes_of(file))};
    for (bool decodes = require_agreement((dd_bytes){data, size});
         decodes && dd_chance(&random, 75);) {
        ref_profile p = {0};
        REQUIRE(reference_decode(&p, file.data, file.size));
        const buffer copy = changed(bytes_of(file), &p, &random);
        reference_release(&p);
        free(file.data);
        file = copy;
        decodes = require_agreement(bytes_of(file));
    }
    free(file.data);
    return 0;
}
