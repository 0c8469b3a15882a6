#include "repair/remains.h"

#include "check/validate.h"

static dd_bytes without_carriage_returns(dd_task *task, dd_bytes input)
{
    uint8_t *bytes = dd_grow(task, NULL, input.size, 1);
    size_t size = 0;
    for (size_t at = 0; at < input.size; at++) {
        bytes[size] = input.data[at];
        size += input.data[at] != '\r' || at + 1 == input.size || input.data[at + 1] != '\n';
    }
    return (dd_bytes){bytes, size};
}

/* A copy of the file with the version and flags of `header`. */
static dd_bytes with_layout(dd_task *task, dd_bytes input, const dd_header *header)
{
    uint8_t *bytes = dd_grow(task, NULL, input.size, 1);
    dd_put_bytes(bytes, input);
    bytes[DD_VERSION_OFFSET] = (uint8_t)('0' + header->version);
    dd_put_u64(bytes + header->flags_offset, header->flags);
    return (dd_bytes){bytes, input.size};
}

bool dd_find_remains(dd_journal *journal, dd_bytes input, dd_remains *r)
{
    dd_task *task = journal->task;
    dd_fault fault;
    r->bytes = input;
    if (dd_has_prefix(input, DD_DATA_MAGIC) &&
        dd_has_prefix(dd_after(input, dd_min(input.size, DD_VERSION_OFFSET + 1)), "\r\n")) {
        r->bytes = without_carriage_returns(task, input);
        dd_note_fix(journal, FIX_CRLF, DD_VERSION_OFFSET + 1);
    }
    if (!dd_decode_header(r->bytes, &r->header, &fault, NULL) && fault.code == DD_BAD_FLAGS) {
        r->header.flags = dd_flags_with_coverage(r->header.flags, DD_COVERAGE_BY_PD);
        r->bytes = with_layout(task, r->bytes, &r->header);
        dd_note_fix(journal, FIX_COVERAGE_MODE, fault.place.offset);
    }
    if (!dd_decode_header(r->bytes, &r->header, &fault, NULL)) {
        return false;
    }
    r->gaps = dd_find_damage(task, r->bytes, &r->header);
    if (dd_find_layout(task, r->bytes, &r->header, r->gaps)) {
        r->bytes = with_layout(task, r->bytes, &r->header);
        r->gaps = (dd_gaps){0};
        dd_note_fix(journal, FIX_LAYOUT, DD_VERSION_OFFSET);
    }
    dd_note_gaps(journal, r->bytes, r->gaps);
    return true;
}
