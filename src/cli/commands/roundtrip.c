#include "formats/findings.h"

static bool is_spelling(dd_code code)
{
    return code == DD_PADDED_NUMBER || code == DD_ZERO_COUNTER || code == DD_END_TOKEN;
}

/* The writer changes only unusual encodings, so the first of them explains the first byte that
 * differs. */
static const dd_finding *first_odd_spelling(const dd_findings *findings)
{
    const dd_finding *first = NULL;
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *finding = &findings->items[i];
        if (is_spelling(finding->code) &&
            (first == NULL || finding->place.offset < first->place.offset)) {
            first = finding;
        }
    }
    return first;
}

static exit_status print_match(const input *in, dd_match match, const dd_findings *findings)
{
    if (match.same) {
        print("%s: comes back byte for byte (%zu bytes)\n", shown(in->name), in->bytes.size);
        return EXIT_FINE;
    }
    print_offset_note(standard_output, in);
    print("%s:0x%zx: comes back different from this offset on", shown(in->name), match.offset);
    const dd_finding *why = first_odd_spelling(findings);
    if (why != NULL) {
        print(", because of %s at 0x%zx: %s", dd_describe(why->code)->name, why->place.offset,
              why->message);
    }
    print("\n");
    return EXIT_INVALID;
}

static exit_status roundtrip_file(const arguments *args, const input *in)
{
    dd_findings findings;
    dd_match match;
    const dd_status status = (dd_is_procrep(in->bytes) ? dd_roundtrip_procrep : dd_roundtrip)(
        in->bytes, &match, &findings, &args->library);
    const exit_status result = status == DD_OK ? print_match(in, match, &findings) : EXIT_FINE;
    return worse(result, conclude(args, in, status, &findings));
}

static exit_status roundtrip(const arguments *args)
{
    return for_each_input(args, roundtrip_file);
}

const command roundtrip_command = {
    .name = "roundtrip",
    .run = roundtrip,
    .operands = "FILE...",
    .least_files = 1,
    .most_files = SIZE_MAX,
    .options = OPT(ALLOW),
    .summary = "Decode files, write them again in memory, and compare.",
    .example = "deepdata roundtrip Deep.data",
};
