#include "oracles/procrep_unit.h"

#include "generators/mutator.h"
#include "oracles/findings.h"
#include "reference/procrep.h"

#define LITERAL(text) ((dd_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static void require_verdict_on_procrep(dd_bytes file, dd_status status, const dd_findings *findings)
{
    ref_profile p = {0};
    const bool valid = ref_check_procrep(&p, (ref_string){file.data, file.size}).valid;
    REQUIRE(valid == (status == DD_OK));
    if (valid) {
        require_same_warnings(findings, &p);
    } else {
        REQUIRE(is_cause(findings->items) || is_noted(findings->items, &p));
    }
    reference_release(&p);
}

dd_status check_procrep(dd_bytes file)
{
    meter m;
    start_meter(&m, file.size);
    m.options.max_repeats = (size_t)(seed_from(file) % 3);
    dd_findings findings;
    dd_match match;
    buffer listing = {0};
    const dd_status status = dd_roundtrip_procrep(file, &match, &findings, &m.options);
    REQUIRE(status != DD_OK || match.same != has_code(&findings, DD_PADDED_NUMBER));
    require_verdict_on_procrep(file, status, &findings);
    require_orderly_findings(&findings, &m.options);
    REQUIRE((status == DD_TOO_LARGE) == has_code(&findings, DD_OVER_LIMIT));
    REQUIRE(dd_is_procrep(file) == dd_has_prefix(file, "Mercury deep profiler p"));
    require_sound_findings(&findings, status, file.size);
    REQUIRE(dd_list_procrep(file, NULL, sink_into(&listing), NULL, &m.options) == status);
    require_safe_text(bytes_of(listing), true);
    free(listing.data);
    if (status == DD_OK) {
        const dd_bytes prefix = dd_slice(file, 0, (size_t)(seed_from(file) % file.size));
        REQUIRE(dd_validate_procrep(prefix, NULL, &m.options) == DD_INVALID);
    }
    stop_meter(&m);
    return status;
}

static void append_block(buffer *file, dd_bytes head, dd_bytes middle, dd_bytes tail)
{
    const size_t size = 4 + head.size + middle.size + tail.size;
    const uint8_t bytes[] = {0, (uint8_t)(size >> 16), (uint8_t)(size >> 8), (uint8_t)size};
    append(file, (dd_bytes){bytes, sizeof bytes});
    append(file, head);
    append(file, middle);
    append(file, tail);
}

static void append_strings(buffer *file, dd_bytes more)
{
    const size_t size = 22 + more.size;
    const uint8_t length[] = {(uint8_t)(size >> 7 | 0x80), size & 0x7f};
    append(file, (dd_bytes){length + (size < 0x80), size < 0x80 ? 1 : 2});
    append(file, LITERAL("\0<too many variables>\0"));
    append(file, more);
}

static void append_procedure(buffer *file, procrep_part part, uint8_t choice, dd_bytes input)
{
    const bool six = choice % 2 == 1;
    const uint8_t width = choice / 2 % 3;
    uint8_t head[13] = {[4] = (uint8_t)(six ? width << 2 : width)}; /* No names and no head. */
    if (part == PART_STRINGS) {
        memcpy(head, input.data, 4);
    }
    append_strings(file, part == PART_STRINGS ? dd_after(input, 4) : LITERAL("a\0"));
    append(file, six ? LITERAL("\0\1\0\0\0\5\5") : LITERAL(""));
    append(file, LITERAL("\1\0\1m\1m\1p\0\0"));
    if (part == PART_BODY) {
        append_block(file, LITERAL(""), input, LITERAL(""));
    } else {
        append_block(file, (dd_bytes){head, six ? 9 : 13},
                     part == PART_GOAL ? input : LITERAL("\1\0\0\0\0\6"), LITERAL("\6"));
    }
    append(file, LITERAL("\0"));
}

void check_procrep_part(procrep_part part, dd_bytes input)
{
    if (input.size < 5 || input.size > 10000) {
        return;
    }
    buffer file = {0};
    append(&file, LITERAL("Mercury deep profiler procrep version "));
    append(&file, input.data[0] % 2 == 1 ? LITERAL("6\n\1\1m") : LITERAL("5\n\1\1m"));
    if (part == PART_MODULE) {
        append(&file, dd_after(input, 1));
    } else {
        append_procedure(&file, part, input.data[0], dd_after(input, 1));
    }
    append(&file, LITERAL("\0"));
    check_procrep(bytes_of(file));
    if (has_turn(seed_from(input), 0, 4)) {
        const buffer mutant = mutated(bytes_of(file), seed_from(input));
        check_procrep(bytes_of(mutant));
        free(mutant.data);
    }
    free(file.data);
}
