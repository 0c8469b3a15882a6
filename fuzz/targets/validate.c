/* Any file: under any options the findings are the expected ones, and memory is bounded. */
#include <stdio.h>

#include "base/random.h"
#include "finding_judge.h"
#include "hook_search.h"
#include "reference/reference.h"

enum {
    TURNS = 8
};

static void check_options(dd_bytes input, dd_random *random)
{
    bool allowed[DD_CODE_COUNT];
    for (size_t i = 0; i < DD_CODE_COUNT; i++) {
        allowed[i] = dd_chance(random, 50);
    }
    meter m;
    start_meter(&m, input.size);
    m.options.allowed = dd_chance(random, 50) ? allowed : NULL;
    m.options.max_repeats = dd_below(random, 4);
    m.options.max_input = dd_chance(random, 50) ? input.size : 0;
    dd_findings findings;
    const dd_status status = dd_validate(input, &findings, &m.options);
    require_findings_of_profile(input, &findings, &m.options);
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
}

static uint64_t errors_with_cap(dd_bytes input, size_t max_repeats)
{
    dd_findings findings;
    const dd_status status =
        dd_validate(input, &findings, &(dd_options){.max_repeats = max_repeats});
    const uint64_t errors = dd_count_findings(&findings, DD_ERROR);
    require_sound_findings(&findings, status, input.size);
    return errors;
}

static void check_limit(dd_bytes input, size_t limit)
{
    char words[80];
    snprintf(words, sizeof words, "has %zu bytes|is %zu", input.size, limit);
    dd_findings findings;
    REQUIRE(dd_validate(input, &findings, &(dd_options){.max_input = limit}) == DD_TOO_LARGE);
    const dd_finding *f = findings.items;
    REQUIRE(findings.count == 1 && f->code == DD_OVER_LIMIT && has_phrases(f->message, words));
    REQUIRE(f->place.offset == limit && f->place.size == 0);
    require_orderly_findings(&findings, NULL);
    dd_findings_free(&findings);
}

/* Whatever is allowed, what passes must be sound enough to work on. */
static void check_lenient(dd_bytes input)
{
    bool allowed[DD_CODE_COUNT];
    memset(allowed, true, sizeof allowed);
    meter m;
    start_meter(&m, input.size);
    m.options.allowed = allowed;
    dd_match match;
    dd_findings findings;
    const dd_status lenient = dd_check_canonical(input, &match, &findings, &m.options);
    REQUIRE((lenient == DD_INVALID) == (dd_validate(input, NULL, &m.options) == DD_INVALID));
    require_sound_findings(&findings, lenient, input.size);
    stop_meter(&m);
}

/* Makes the edit that a message ends with, and returns its offset. */
static size_t require_cure(dd_bytes input, const char *edit)
{
    const bool inserts = strstr(edit, "is missing") != NULL;
    const char *replacement = strstr(edit, "should be ");
    const size_t offset = (size_t)strtoul(strstr(edit, "byte ") + strlen("byte "), NULL, 10);
    const uint8_t byte =
        (uint8_t)strtoul(replacement != NULL ? replacement + strlen("should be ") : edit, NULL, 16);
    REQUIRE(offset + !inserts <= input.size);
    char words[80];
    snprintf(words, sizeof words, replacement != NULL ? "(0x%zx)|not %02x" : "(0x%zx)", offset,
             replacement != NULL ? input.data[offset] : 0);
    REQUIRE(has_phrases(edit, words));
    buffer cured = {0};
    append(&cured, dd_slice(input, 0, offset));
    append(&cured, (dd_bytes){&byte, inserts || replacement != NULL});
    append(&cured, dd_after(input, offset + !inserts));
    REQUIRE(reference_check(cured.data, cured.size).valid);
    free(cured.data);
    return offset;
}

static bool covers(dd_place place, size_t offset)
{
    return place.offset <= offset && offset < place.offset + place.size;
}

/* The place moves to the byte if it lacks it, and then becomes the other place if that is free. */
static void require_moved(const dd_finding *moved, const dd_finding *plain, size_t offset)
{
    const bool stays = covers(plain->place, offset) && plain->code != DD_DAMAGED_START;
    const bool is_free = plain->other.offset == 0 || covers(plain->other, offset);
    const dd_place place = stays ? plain->place : (dd_place){offset, 1};
    const dd_place other =
        !stays && is_free && plain->place.offset > 0 ? plain->place : plain->other;
    REQUIRE(moved->code == plain->code);
    REQUIRE(moved->place.offset == place.offset && moved->place.size == place.size);
    REQUIRE(moved->other.offset == other.offset && moved->other.size == other.size);
}

/* An edit that is found makes the file valid. It replaces the other errors, and changes no more. */
static void check_search(dd_bytes input)
{
    static const char lead[] = "one edit makes the file whole: ";
    meter m;
    start_meter(&m, input.size);
    dd_findings plain;
    dd_findings searched;
    const dd_status status = dd_validate(input, &plain, NULL);
    allow_search(true);
    REQUIRE(dd_validate(input, &searched, &m.options) == status);
    const char *edit = NULL; /* It is looked for after the message, whose names could imitate it. */
    if (status == DD_INVALID &&
        dd_has_prefix(dd_bytes_of(searched.items->message), plain.items->message)) {
        edit = strstr(searched.items->message + strlen(plain.items->message), lead);
    }
    if (edit != NULL) {
        require_moved(searched.items, plain.items, require_cure(input, edit + strlen(lead)));
    }
    for (dd_severity s = DD_NOTE; s <= DD_ERROR; s++) {
        REQUIRE(dd_count_findings(&searched, s) ==
                (s == DD_ERROR && edit != NULL ? 1 : dd_count_findings(&plain, s)));
    }
    require_orderly_findings(&searched, NULL);
    require_sound_findings(&searched, status, input.size);
    dd_findings_free(&plain);
    stop_meter(&m);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    dd_random random = {~seed};
    allow_search(false);
    allow_layout_search(has_turn(seed + 1, 0, LAYOUT_TURNS));
    check_options(input, &random);
    if (has_turn(seed, 0, TURNS)) {
        REQUIRE(errors_with_cap(input, 1) == errors_with_cap(input, 0));
    }
    if (has_turn(seed, 1, TURNS)) {
        check_lenient(input);
    }
    if (has_turn(seed, 2, TURNS) && size > 1) {
        check_limit(input, size - 1);
    }
    if (has_turn(seed, 3, SEARCH_TURNS / 4)) {
        check_search(input);
    }
    return 0;
}
