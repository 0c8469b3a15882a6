/* Turns a cursor's faults and padded numbers into findings. */
#include "base/finding_log.h"

/* Lists the valid values of a field for which they are not a range from 0. */
static const char *odd_values_of(dd_field field)
{
    return field == FIELD_DET           ? "0, 2, 3, 4, 6, 7, 10 or 14"
           : field == FIELD_GOAL        ? "1 to 19"
           : field == FIELD_TABLE_FLAGS ? "at most 11, and not 1, 5 or 9"
                                        : NULL;
}

static void describe_value(dd_finding *finding, const dd_fault *fault)
{
    dd_amend(finding, "is %" PRIu64, fault->value);
    if (fault->code == DD_BAD_STRING_REF) {
        dd_amend(finding, ", which names no string of the module");
    } else if (fault->code == DD_BAD_TYPE_REF) {
        dd_amend(finding, ", but the module has %" PRIu64 " type%s", fault->most,
                 dd_plural(fault->most));
    } else if (fault->code == DD_BAD_VARIABLE) {
        dd_amend(finding, ", but variables count from 1");
    } else if (odd_values_of(fault->field) != NULL) {
        dd_amend(finding, "; expected %s", odd_values_of(fault->field));
    } else {
        dd_amend(finding, "; expected at most %" PRIu64, fault->most);
    }
}

dd_finding *dd_add_fault(dd_finding_log *log, const dd_fault *fault)
{
    dd_finding *finding =
        dd_add_finding(log, fault->code, fault->place, "the %s ", dd_field_name(fault->field));
    if (fault->code == DD_TRUNCATED) {
        dd_amend(finding, "is cut off by the end of the file");
    } else if (fault->code == DD_NUMBER_TOO_LARGE && fault->most == 0) {
        dd_amend(finding, "has more than 63 bits");
    } else if (fault->code == DD_COUNT_TOO_LARGE) {
        dd_amend(finding,
                 "claims a length of %" PRIu64 ", but the bytes left can hold at most %" PRIu64,
                 fault->value, fault->most);
    } else if (fault->code == DD_BAD_ID) {
        dd_amend(finding, "is a padded 0, but ids count from 1");
    } else if (fault->code == DD_BAD_FLAGS) {
        dd_amend(finding, "0x%" PRIx64 " gives coverage mode 3; expected 0 to 2", fault->value);
    } else if (fault->code == DD_BAD_STRING_TABLE) {
        dd_amend(finding, "must start with \"\" and \"<too many variables>\", and end in a NUL");
    } else if (fault->code == DD_BAD_BLOCK_SIZE) {
        dd_amend(finding, "has the size %" PRIu64 ", but its content ", fault->value);
        dd_amend(finding, fault->most > 0 ? "makes %" PRIu64 : "needs more", fault->most);
    } else {
        describe_value(finding, fault);
    }
    return finding;
}

dd_finding *dd_report_if_padded(dd_finding_log *log, dd_bytes input, const dd_span *span)
{
    if (span->encoding == DD_FIXED || input.data[span->place.offset] != 0x80) {
        return NULL;
    }
    const bool is_string = span->encoding == DD_STRING;
    const dd_place number = {span->place.offset,
                             span->place.size - (is_string ? (size_t)span->value : 0)};
    return dd_add_finding(
        log, DD_PADDED_NUMBER, number,
        "the %s%s, %" PRIu64 ", is padded to %zu bytes; the runtime writes the shortest form",
        dd_field_name(span->field), is_string ? "'s length" : "", span->value, number.size);
}
