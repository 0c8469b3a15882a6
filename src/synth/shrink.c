/* Shrinking tries an edit, asks whether the trouble still shows, and keeps the edit if so.
 *
 * Each kind of edit works on a range of items, such as PDs or bytes. It is tried on all of them,
 * then on each half, each quarter and so on, so a large file loses most of its size in the first
 * few trials. The kinds take turns until none of them helps.
 *
 * For example, the root calls PDs 2 to 8, and the trouble is in PD 6. Dropping 1-8 or 5-8 loses it,
 * but dropping 1-4 does not, and leaves the root with the old 5 to 8 as 2 to 5. Pairs and single
 * PDs go next. Then the PSs that no PD needs can go, and the names in the rest are replaced. */
#include "deepdata/shrink.h"

#include "check/validate.h"
#include "deepdata/check.h"
#include "synth/shrink.h"

/* A file that cannot be made small would otherwise take time in the square of its size. */
enum {
    MOST_ROUNDS = 12,
    MOST_MISSES = 1000 /* Trials in a row that fail, after which a kind of edit ends its turn. */
};
#define MOST_MISSED_BYTES (UINT64_C(16) << 30)

typedef struct {
    dd_specimen best;
    dd_output kept; /* Holds the bytes of `best`, once they are not the input. */
    dd_output candidate;
    size_t input_size;
    dd_predicate trouble;
    dd_code code; /* The trouble, if there is no predicate. */
} search;

/* Returns DD_CODE_COUNT if there is no finding. */
static dd_code first_code(dd_task *task, dd_bytes file)
{
    dd_options options = task->options;
    options.progress = (dd_progress){0};
    dd_findings findings;
    const dd_status status = dd_validate(file, &findings, &options);
    const dd_code code = findings.count > 0 ? findings.items[0].code : DD_CODE_COUNT;
    dd_findings_free(&findings);
    if (status != DD_OK && code == DD_CODE_COUNT) {
        dd_abandon(task, status);
    }
    return code;
}

static bool shows_trouble(const search *s, dd_bytes file)
{
    return s->trouble.holds != NULL ? s->trouble.holds(s->trouble.context, file)
                                    : first_code(s->best.task, file) == s->code;
}

static void adopt(dd_specimen *best, dd_bytes file)
{
    dd_finding_log log = {.task = best->task};
    dd_reading_free(&best->reading);
    best->bytes = file;
    best->reading = dd_check_file(&log, file, DD_WITH_NUMBERS).reading;
    dd_free(log.items);
}

static bool try_edit(search *s, const dd_reduction *edit, dd_range range)
{
    s->candidate.size = 0;
    dd_reserve(&s->candidate, 1); /* Even an empty file has an address. */
    edit->apply(&s->best, range, &s->candidate);
    const dd_bytes file = dd_gathered(&s->candidate);
    if (file.size > s->input_size || dd_same_bytes(file, s->best.bytes) ||
        !shows_trouble(s, file)) {
        return false;
    }
    const dd_output spare = s->kept;
    s->kept = s->candidate;
    s->candidate = spare;
    adopt(&s->best, file);
    return true;
}

/* Ranges go from the end backwards, because an edit renumbers only the items after it. */
static bool take_turn(search *s, const dd_reduction *edit)
{
    bool helped = false;
    size_t count = edit->count(&s->best);
    uint64_t misses = 0;
    for (size_t width = count; width > 0;
         width = dd_min(width - 1, (dd_min(width, count) + 1) / 2)) {
        for (size_t end = count; end > 0;) {
            const size_t start = end - dd_min(width, end);
            if (try_edit(s, edit, (dd_range){start, end})) {
                count = edit->count(&s->best);
                helped = true;
                misses = 0;
            } else if (++misses > MOST_MISSES || misses * s->best.bytes.size > MOST_MISSED_BYTES) {
                return helped;
            }
            end = dd_min(start, count);
        }
    }
    return helped;
}

static bool take_turns(search *s, const dd_reduction *const *edits)
{
    bool helped = false;
    for (; *edits != NULL; edits++) {
        helped |= take_turn(s, *edits);
    }
    return helped;
}

static dd_status shrink(dd_task *task, dd_bytes input, dd_predicate trouble, dd_sink sink,
                        dd_sink left)
{
    static const dd_reduction *const cuts[] = {
        &dd_drop_pds,    &dd_drop_pss,     &dd_drop_csds,  &dd_drop_csss,
        &dd_drop_points, &dd_drop_callers, &dd_drop_bytes, NULL};
    static const dd_reduction *const disguises[] = {&dd_replace_strings, &dd_shorten_strings,
                                                    &dd_overwrite_text, NULL};
    search s = {.best.task = task,
                .kept.task = task,
                .candidate.task = task,
                .input_size = input.size,
                .trouble = trouble,
                .code = trouble.holds == NULL ? first_code(task, input) : DD_CODE_COUNT};
    if (trouble.holds == NULL ? s.code == DD_CODE_COUNT : !shows_trouble(&s, input)) {
        return DD_BAD_ARGUMENT;
    }
    adopt(&s.best, input);
    for (unsigned round = 1; round <= MOST_ROUNDS; round++) {
        /* Text is cheaper to drop than to replace, so it waits until the cuts stall. */
        const bool cuts_go_on = take_turns(&s, cuts) && round < MOST_ROUNDS;
        if (!cuts_go_on && !take_turns(&s, disguises)) {
            break;
        }
    }
    dd_list_text(&s.best, left);
    return s.best.bytes.size == 0 || sink.write(sink.context, s.best.bytes) ? DD_OK : DD_STOPPED;
}

dd_status dd_shrink(dd_bytes input, dd_predicate trouble, dd_sink sink, dd_sink left,
                    const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, shrink(task, input, trouble, sink, left));
}
