#include "reader.h"

uint64_t ref_fail(ref_reader *in, const char *code, size_t start)
{
    if (!ref_failed(in)) {
        in->fault = (ref_fault){code, {start, in->at - start}};
    }
    in->at = in->end;
    return 0;
}

static uint64_t add_field(ref_reader *in, size_t start, ref_field field)
{
    ref_profile *p = in->profile;
    if (ref_failed(in)) {
        return 0;
    }
    field.place = (ref_place){start, in->at - start};
    p->has_padded_number |= field.number_size > 0 && in->data[start] == 0x80;
    p->fields = reference_grow(p, p->fields, p->field_count, sizeof field);
    p->fields[p->field_count++] = field;
    return field.value;
}

static uint64_t read_fixed(ref_reader *in, const char *field, size_t size, bool big_endian)
{
    if (size > in->end - in->at) {
        return ref_fail(in, "truncated", in->at);
    }
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value * 256 + in->data[in->at + (big_endian ? i : size - 1 - i)];
    }
    in->at += size;
    return add_field(in, in->at - size, (ref_field){.name = field, .value = value});
}

uint8_t ref_read_u8(ref_reader *in, const char *field, uint8_t most, const char *code_if_more)
{
    const uint64_t value = read_fixed(in, field, 1, false);
    return (uint8_t)(value <= most ? value : ref_fail(in, code_if_more, in->at - 1));
}

uint64_t ref_read_u64(ref_reader *in, const char *field)
{
    return read_fixed(in, field, 8, false);
}

uint64_t ref_read_big_endian(ref_reader *in, const char *field, size_t size)
{
    const uint64_t value = read_fixed(in, field, size, true);
    const uint64_t most = size == 1 ? INT8_MAX : size == 2 ? INT16_MAX : INT32_MAX;
    return value <= most ? value : ref_fail(in, "number-too-large", in->at - size);
}

static uint64_t take_num(ref_reader *in)
{
    const size_t start = in->at;
    for (uint64_t value = 0; in->at < in->end;) {
        const uint8_t byte = in->data[in->at++];
        if (value >= UINT64_C(1) << (63 - 7)) {
            return ref_fail(in, "number-too-large", start);
        }
        value = value * 128 + byte % 128;
        if (byte < 128) {
            return value;
        }
    }
    return ref_fail(in, "truncated", start);
}

uint64_t ref_read_num(ref_reader *in, const char *field)
{
    const size_t start = in->at;
    const uint64_t value = take_num(in);
    return add_field(in, start,
                     (ref_field){.name = field, .number_size = in->at - start, .value = value});
}

size_t ref_backed(ref_reader *in, size_t start, uint64_t count, size_t least_size)
{
    const size_t most = (in->end - in->at) / least_size;
    return (size_t)(count <= most ? count : ref_fail(in, "count-too-large", start));
}

size_t ref_read_count(ref_reader *in, const char *field, size_t least_size)
{
    const size_t start = in->at;
    return ref_backed(in, start, ref_read_num(in, field), least_size);
}

ref_string ref_read_str(ref_reader *in, const char *field)
{
    const size_t start = in->at;
    const size_t size = ref_backed(in, start, take_num(in), 1);
    const ref_string string = {ref_failed(in) ? NULL : in->data + in->at, size};
    const size_t number_size = in->at - start;
    in->at += size;
    add_field(in, start, (ref_field){field, {0, 0}, number_size, size, string});
    return string;
}

ref_label ref_read_label(ref_reader *in)
{
    ref_label label = {.kind = ref_read_u8(in, "kind of label", LABEL_COMPILER_MADE, "bad-kind")};
    if (label.kind == LABEL_COMPILER_MADE) {
        label.type_name = ref_read_str(in, "type name");
    }
    label.module = ref_read_str(in, "module name");
    label.def_module = ref_read_str(in, "defining module");
    label.name = ref_read_str(in, "name");
    label.arity = ref_read_num(in, "arity");
    label.mode = ref_read_num(in, "mode");
    return label;
}
