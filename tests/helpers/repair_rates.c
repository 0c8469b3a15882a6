/* Counts what validate and repair get wrong in a fixed sample of random injuries. They are
 * heuristic, so no count is 0, but none may rise. Lower a limit when its count falls. */
#include <stdio.h>

#include "hook_search.h"
#include "injuries.h"
#include "linked_file.h"

enum {
    PROFILES = 170,
    INJURIES_FOR_A_PROFILE = 20
};

typedef enum {
    LOST_CALLS,
    LOST_NAMES,
    MISPLACED_CALLS,
    FALSE_CREDITS,
    FALSE_COUNTS,
    NOT_RESTORED,
    NOT_CALLED_EXACT,
    FALSELY_EXACT,
    SHARE_UNKNOWN,
    SKIPPED_BYTES,
    ACTIONS,
    ERRORS,
    OTHER_CAUSES,
    MEASURE_COUNT
} measure;

static const struct {
    const char *name;
    size_t limit;
} measures[MEASURE_COUNT] = {
    [LOST_CALLS] = {"untouched calls lost", 96},
    [LOST_NAMES] = {"untouched calls that lead to a placeholder", 32253},
    [MISPLACED_CALLS] = {"calls below another than their nearest kept call", 980},
    [FALSE_CREDITS] = {"calls that lead to a wrong or misspelled procedure", 324},
    [FALSE_COUNTS] = {"calls to a real procedure with false counts", 20},
    [NOT_RESTORED] = {"files that did not come back byte for byte", 3177},
    [NOT_CALLED_EXACT] = {"files that did, but were not called exact", 78},
    [FALSELY_EXACT] = {"files that did not, but were called exact", 5},
    [SHARE_UNKNOWN] = {"files whose missing share is unknown", 193},
    [SKIPPED_BYTES] = {"bytes skipped", 407471},
    [ACTIONS] = {"actions reported", 21193},
    [ERRORS] = {"errors reported", 14603},
    [OTHER_CAUSES] = {"injuries not called what they are", 231},
};

static size_t counts[MEASURE_COUNT];

static bool is_untouched(const injured_file *file, const record *r)
{
    size_t next = r->start;
    for (size_t i = 0; i < file->bytes.size && next < r->end; i++) {
        next = file->origins[i] == next ? next + 1 : r->start + (file->origins[i] == r->start);
    }
    return next == r->end;
}

static void count_calls(const linked_file *truth, const injured_file *file, const linked_file *out)
{
    for (record *r = truth->records; r < truth->statics; r++) {
        const record *kept = r->csd != NULL ? call_like(out, r) : NULL;
        r->lost = r->csd != NULL && kept == NULL;
        counts[LOST_CALLS] += r->lost && is_untouched(file, r);
        if (kept == NULL) {
            continue;
        }
        const record *name = kept->target->target;
        counts[LOST_NAMES] += is_placeholder(name) && is_untouched(file, r);
        counts[FALSE_CREDITS] += !is_placeholder(name) && !same_procedure(name, r->target->target);
        counts[MISPLACED_CALLS] += !same_call(call_above(r), call_above(kept));
    }
    for (const record *r = out->records; r < out->statics; r++) {
        counts[FALSE_COUNTS] += r->csd != NULL && !is_link(r) && call_like(truth, r) == NULL &&
                                !is_placeholder(r->target->target);
    }
}

static void count_report(const dd_repair_report *report, bool restored)
{
    counts[NOT_RESTORED] += !restored;
    counts[NOT_CALLED_EXACT] += restored && report->lossy;
    counts[FALSELY_EXACT] += !restored && report->outcome == DD_RESTORED;
    counts[SHARE_UNKNOWN] += report->outcome == DD_SHARE_UNKNOWN;
    counts[ACTIONS] += report->action_count;
    for (size_t i = 0; i < report->skipped_count; i++) {
        counts[SKIPPED_BYTES] += report->skipped[i].size;
    }
}

static void count_findings(const dd_findings *findings, injury_kind kind)
{
    static const dd_code causes[INJURY_SEVERAL + 1] = {[INJURY_INSERT] = DD_GARBLED_BYTES,
                                                       [INJURY_HOLE] = DD_MISSING_BYTES,
                                                       [INJURY_ZEROS] = DD_ZEROED_BYTES,
                                                       [INJURY_REPEAT] = DD_DUPLICATE_ID,
                                                       [INJURY_CUT] = DD_TRUNCATED};
    counts[ERRORS] += (size_t)dd_count_findings(findings, DD_ERROR);
    counts[OTHER_CAUSES] += causes[kind] != 0 && findings->items->code != causes[kind];
}

/* A file with swapped blocks can be valid, and then it keeps their order. */
static bool is_in_order(const linked_file *f)
{
    bool in_order = true;
    for (const record *r = f->records; r != f->end; r++) {
        in_order &= (r->csd != NULL || r->pd != NULL) == (r < f->statics);
        in_order &= r->parent == NULL || r->parent < r;
    }
    return in_order;
}

static void count_repair(const linked_file *truth, const injured_file *file)
{
    buffer out = {0};
    dd_repair_report report;
    const dd_status status =
        dd_repair(bytes_of(file->bytes), NULL, sink_into(&out), &report, NULL, NULL);
    REQUIRE(status == DD_OK || status == DD_INVALID);
    count_report(&report, dd_same_bytes(bytes_of(out), truth->bytes));

    linked_file result = status == DD_OK ? link_file(bytes_of(out)) : (linked_file){0};
    if (is_in_order(&result)) {
        count_calls(truth, file, &result);
    }
    reference_release(&result.model);
    dd_repair_report_free(&report);
    free(out.data);
}

/* Most of a small profile is names, so most injuries are drawn again if they spare the rest. */
static injured_file draw_injury(const linked_file *truth, dd_random *random)
{
    const size_t measured = truth->statics->start;
    for (;;) {
        injured_file file = with_random_injuries(truth->bytes, random);
        if (file.bytes.size < measured || dd_chance(random, 15) ||
            memcmp(file.bytes.data, truth->bytes.data, measured) != 0) {
            return file;
        }
        free_injured_file(&file);
    }
}

static void count_profile(uint32_t number)
{
    const buffer healthy = numbered_profile(number, &(dd_recipe){0});
    linked_file truth = link_file(bytes_of(healthy));
    dd_random random = {number};
    for (int i = 0; i < INJURIES_FOR_A_PROFILE; i++) {
        injured_file file = draw_injury(&truth, &random);
        dd_findings findings;
        allow_search(file.kind == INJURY_FLIP || i == 0); /* It takes most of the time. */
        if (dd_validate(bytes_of(file.bytes), &findings, NULL) == DD_INVALID) {
            count_findings(&findings, file.kind);
            count_repair(&truth, &file);
        }
        dd_findings_free(&findings);
        free_injured_file(&file);
    }
    reference_release(&truth.model);
    free(healthy.data);
}

int main(void)
{
    for (uint32_t number = 0; number < PROFILES; number++) {
        count_profile(number);
    }
    bool met = true;
    for (measure m = 0; m < MEASURE_COUNT; m++) {
        const bool is_over = counts[m] > measures[m].limit;
        printf("%8zu %s%s\n", counts[m], measures[m].name, is_over ? ": OVER THE LIMIT" : "");
        met &= !is_over;
    }
    return !met;
}
