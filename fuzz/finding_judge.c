#include "finding_judge.h"

#include <ctype.h>
#include <stdio.h>

static bool joins(char a, char b)
{
    return isalnum((unsigned char)a) && isalnum((unsigned char)b);
}

/* A phrase is whole words, so that "1 slot" is in neither "21 slot" nor "1 slots". */
bool has_phrases(const char *text, const char *words)
{
    for (const char *at = text; *words != '\0';) {
        const size_t size = strcspn(words, "|");
        while (size > 0 && (*at != *words || strncmp(at, words, size) != 0 ||
                            (at > text && joins(at[-1], at[0])) || joins(at[size - 1], at[size]))) {
            if (*at++ == '\0') {
                return false;
            }
        }
        at += size;
        words += size + (words[size] == '|');
    }
    return true;
}

bool has_code(const dd_findings *findings, dd_code code)
{
    bool has = false;
    for (size_t i = 0; i < findings->count; i++) {
        has |= findings->items[i].code == code;
    }
    return has;
}

static bool same_place(dd_place ours, ref_place theirs)
{
    return ours.offset == theirs.offset && ours.size == theirs.size;
}

static const char *name_of(dd_code code)
{
    return dd_describe(code)->name;
}

static bool is_as_expected(const dd_finding *finding, const ref_finding *expected)
{
    return same_place(finding->place, expected->place) &&
           same_place(finding->other, expected->other) &&
           ref_is(name_of(finding->code), expected->code) && finding->kind == expected->tag &&
           finding->id == expected->id && ref_is(finding->procedure, expected->procedure) &&
           has_phrases(finding->message, expected->words);
}

static size_t cap_of(const dd_options *options)
{
    return options != NULL && options->max_repeats != 0 ? options->max_repeats : 10;
}

static unsigned rank_of(const dd_finding *finding)
{
    return 2U * finding->severity + ref_is_cause(name_of(finding->code));
}

void require_orderly_findings(const dd_findings *findings, const dd_options *options)
{
    size_t shown[DD_CODE_COUNT] = {0};
    uint64_t by_severity[DD_ERROR + 1] = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *f = &findings->items[i];
        const bool allowed =
            options != NULL && options->allowed != NULL && options->allowed[f->code];
        REQUIRE(f->severity == ref_severity(name_of(f->code), allowed));
        REQUIRE(dd_describe(f->code)->is_damage == ref_is_damage(name_of(f->code)));
        REQUIRE(dd_describe(f->code)->is_cause == ref_is_cause(name_of(f->code)));
        REQUIRE(dd_code_named(name_of(f->code)) == f->code);
        REQUIRE(i == 0 || rank_of(f) < rank_of(f - 1) ||
                (rank_of(f) == rank_of(f - 1) && f->place.offset >= f[-1].place.offset));
        by_severity[f->severity] += 1 + (shown[f->code] == 0 ? findings->omitted[f->code] : 0);
        shown[f->code]++;
        REQUIRE(shown[f->code] <= cap_of(options));
    }
    for (dd_severity severity = DD_NOTE; severity <= DD_ERROR; severity++) {
        REQUIRE(dd_count_findings(findings, severity) == by_severity[severity]);
    }
}

typedef struct {
    size_t least, most; /* With those that are only counted. */
    size_t least_shown, shown;
} tally;

static bool in_one_group(const ref_finding *a, const ref_finding *b)
{
    return a != NULL && b != NULL && a->group != NULL && a->group == b->group &&
           ref_is(a->code, b->code);
}

static void tally_expected(const ref_findings *expected, tally *tallies, size_t cap)
{
    for (const ref_finding *e = expected->first; e != NULL; e = e->next) {
        tally *t = &tallies[dd_code_named(e->code)];
        t->least += e->certainty == REF_SURE;
        t->most += e->certainty != REF_INSTEAD;
        bool needs_showing = e->certainty == REF_SURE && !e->may_be_counted && t->least_shown < cap;
        for (const ref_finding *other = e->next; needs_showing && other != NULL;
             other = other->next) {
            needs_showing = !in_one_group(e, other);
        }
        t->least_shown += needs_showing;
    }
}

static bool is_judged(const ref_findings *expected, dd_code code)
{
    bool judged = true;
    for (size_t i = 0; i < expected->unjudged_count; i++) {
        judged &= !ref_is(expected->unjudged[i], name_of(code));
    }
    return judged;
}

static bool explained(bool holds, const dd_findings *findings, const ref_findings *expected,
                      dd_code code)
{
    for (size_t i = 0; !holds && i < findings->count; i++) {
        const dd_finding *f = &findings->items[i];
        fprintf(stderr, "found %s at %zu+%zu, %zu+%zu: %s\n", name_of(f->code), f->place.offset,
                f->place.size, f->other.offset, f->other.size, f->message);
    }
    for (const ref_finding *e = expected->first; !holds && e != NULL; e = e->next) {
        fprintf(stderr, "expected %s at %zu+%zu, %zu+%zu: %s\n", e->code, e->place.offset,
                e->place.size, e->other.offset, e->other.size, e->words);
    }
    if (!holds) {
        fprintf(stderr, "the checkers differ on %s\n", name_of(code));
    }
    return holds;
}

/* Returns an expected finding that is neither taken nor in the group of one that is, or NULL. */
static const ref_finding *match(const dd_finding *finding, const ref_findings *expected,
                                const ref_finding *const *taken, size_t taken_count)
{
    for (const ref_finding *e = expected->first; e != NULL; e = e->next) {
        bool is_free = is_as_expected(finding, e);
        for (size_t i = 0; is_free && i < taken_count; i++) {
            is_free = taken[i] != e && !in_one_group(taken[i], e);
        }
        if (is_free) {
            return e;
        }
    }
    return NULL;
}

void require_expected_findings(const dd_findings *findings, const ref_findings *expected,
                               const dd_options *options)
{
    tally tallies[DD_CODE_COUNT + 1] = {{0}};
    require_orderly_findings(findings, options);
    tally_expected(expected, tallies, cap_of(options));
    REQUIRE(tallies[DD_CODE_COUNT].most == 0);
    const ref_finding **taken =
        reference_allocate(expected->profile, findings->count, sizeof(void *));
    for (size_t i = 0; i < findings->count; i++) {
        const dd_code code = findings->items[i].code;
        taken[i] = match(&findings->items[i], expected, taken, i);
        REQUIRE(
            explained(taken[i] != NULL || !is_judged(expected, code), findings, expected, code));
        tallies[code].shown++;
    }
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        const tally t = tallies[code];
        const uint64_t count = t.shown + findings->omitted[code];
        const bool is_as_often = count >= t.least && count <= t.most && t.shown >= t.least_shown;
        REQUIRE(is_as_often || explained(!is_judged(expected, code), findings, expected, code));
    }
}
