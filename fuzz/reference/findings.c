#include "findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void add_list(ref_finding *finding, const char *words, va_list arguments)
{
    const size_t length = strlen(finding->words);
    vsnprintf(finding->words + length, sizeof finding->words - length, words, arguments);
}

ref_finding *ref_expect(ref_findings *all, const char *code, ref_place place, const char *words,
                        ...)
{
    ref_finding *finding = reference_allocate(all->profile, 1, sizeof *finding);
    finding->next = all->first;
    finding->code = code;
    finding->place = place;
    all->first = finding;
    va_list arguments;
    va_start(arguments, words);
    add_list(finding, words, arguments);
    va_end(arguments);
    return finding;
}

void ref_add_words(ref_finding *finding, const char *words, ...)
{
    va_list arguments;
    va_start(arguments, words);
    add_list(finding, words, arguments);
    va_end(arguments);
}

void ref_lead_words(ref_finding *finding, const char *words, ...)
{
    const ref_finding before = *finding;
    finding->words[0] = '\0';
    va_list arguments;
    va_start(arguments, words);
    add_list(finding, words, arguments);
    va_end(arguments);
    ref_add_words(finding, "|%s", before.words);
}

void ref_relate(ref_finding *finding, ref_place other)
{
    finding->other = other;
    ref_add_words(finding, "|(at 0x%zx)", other.offset);
}

void ref_set_procedure(ref_finding *finding, const ref_label *label)
{
    memcpy(finding->procedure, ref_label_excerpt(label).text, sizeof finding->procedure);
}

static bool is_among(const char *code, const char *codes)
{
    char word[40];
    snprintf(word, sizeof word, " %s ", code);
    return strstr(codes, word) != NULL;
}

static void describe_bad_kind(ref_finding *finding, ref_fault f)
{
    static const char *const odd_fields[][2] = {{"determinism", "0, 2, 3, 4, 6, 7, 10 or 14"},
                                                {"kind of goal", "1 to 19"},
                                                {"flags byte", "at most 11, and not 1, 5 or 9"}};
    for (size_t i = 0; i < sizeof odd_fields / sizeof *odd_fields; i++) {
        if (ref_is(f.field, odd_fields[i][0])) {
            ref_add_words(finding, "is %" PRIu64 "; expected %s", f.value, odd_fields[i][1]);
            return;
        }
    }
    ref_add_words(finding, "is %" PRIu64 "; expected at most %" PRIu64, f.value, f.most);
}

ref_finding *ref_expect_fault(ref_findings *all, ref_fault fault)
{
    /* A row with `no_most` is for faults without a bound. The words may use the value and the
     * bound. */
    static const struct {
        const char *code;
        bool no_most;
        const char *words;
    } rows[] = {
        {"truncated", false, "is cut off"},
        {"number-too-large", true, "has more than 63 bits"},
        {"count-too-large", false, "claims a length of %" PRIu64 "|at most %" PRIu64},
        {"bad-id", false, "is a padded 0"},
        {"bad-flags", false, "0x%" PRIx64 " gives coverage mode 3"},
        {"bad-string-table", false, "must start"},
        {"bad-block-size", true, "has the size %" PRIu64 "|needs more"},
        {"bad-block-size", false, "has the size %" PRIu64 "|makes %" PRIu64},
        {"bad-string-ref", false, "is %" PRIu64 "|names no string"},
        {"bad-type-ref", false, "is %" PRIu64 "|has %" PRIu64 " type%s"},
        {"bad-variable", false, "is 0|count from 1"},
    };
    ref_finding *finding = ref_expect(all, fault.code, fault.place, "the %s ", fault.field);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (ref_is(rows[i].code, fault.code) && (!rows[i].no_most || fault.most == 0)) {
            ref_add_words(finding, rows[i].words, fault.value, fault.most, ref_plural(fault.most));
            return finding;
        }
    }
    describe_bad_kind(finding, fault);
    return finding;
}

ref_finding *ref_expect_if_padded(ref_findings *all, const uint8_t *data, const ref_field *field)
{
    if (field->number_size == 0 || data[field->place.offset] != 0x80) {
        return NULL;
    }
    return ref_expect(all, "padded-number", (ref_place){field->place.offset, field->number_size},
                      "the %s%s, %" PRIu64 ", is padded to %zu bytes", field->name,
                      field->string.bytes != NULL ? "'s length" : "", field->value,
                      field->number_size);
}

unsigned ref_severity(const char *code, bool allowed)
{
    static const char warnings[] =
        " padded-number zero-counter end-token zero-ticks words-without-allocs zero-calls"
        " duplicate-label not-utf8 static-coverage initialise-label placeholders unreadable-table"
        " odd-procrep ";
    static const char allowable[] =
        " nul-in-string bad-name bad-goal-path bad-interface-flag bad-coverage-type"
        " duplicate-coverage-point calls-mismatch call-seqs-sum quanta-sum ";
    if (is_among(code, warnings)) {
        return allowed ? 0 : 1;
    }
    return ref_is(code, "counter-wrapped") || (allowed && is_among(code, allowable)) ? 0 : 2;
}

static const char foreign[] =
    " empty-file compressed wrong-file old-version new-version not-a-profile over-limit ";

bool ref_is_cause(const char *code)
{
    return is_among(code, foreign) ||
           is_among(code,
                    " crlf writer-interrupted truncated missing-bytes zeroed-bytes garbled-bytes"
                    " joined-files mixed-profiles data-after-end wrong-layout damaged-start"
                    " text-conversion ");
}

bool ref_is_damage(const char *code)
{
    return ref_severity(code, false) == 2 && !is_among(code, foreign);
}
