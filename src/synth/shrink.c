/* Shrinking tries an edit, asks whether the trouble still shows, and keeps the edit if so.
 *
 * Each kind of edit works on a range of items, such as PDs or bytes. It is tried on all of them,
 * then on each half, each quarter and so on, so a large file loses most of its size in the first
 * few trials. The kinds take turns until none of them helps. A turn ends after a few failures in a
 * row, and more are allowed only as the rounds stop paying. So fine edits wait until the file is
 * small, and each trial cheap.
 *
 * For example, the root calls PDs 2 to 8, and the trouble is in PD 6. Dropping 1-8 or 5-8 loses it,
 * but dropping 1-4 does not, and leaves the root with the old 5 to 8 as 2 to 5. Pairs and single
 * PDs go next. Then the PSs that no PD needs can go, and the names in the rest are replaced. */
#include "deepdata/shrink.h"

#include "deepdata/check.h"
#include "synth/shrink.h"

/* A file that cannot be made small would otherwise take time in the square of its size. */
enum {
    MOST_ROUNDS = 12, /* Of those that allow the most misses. */
    FIRST_MISSES = 4, /* Trials in a row that fail, after which a kind of edit ends its turn. */
    MOST_MISSES = 1024
};
#define MOST_MISSED_BYTES (UINT64_C(16) << 30)

typedef struct {
    dd_task *task;
    const dd_options
        *caller; /* The task has no progress and cannot be cancelled; the search has and can. */
    size_t file_count;
    dd_specimen best[DD_PAIR_FILES];
    dd_output
        kept[DD_PAIR_FILES]; /* These hold the bytes of `best`, once they are not the input. */
    dd_output candidates[DD_PAIR_FILES];
    const dd_bytes *inputs;
    dd_pair_predicate trouble; /* It gets `file_count` files. */
    dd_code code;              /* The trouble, if there is no predicate. */
    uint64_t most_misses;
} search;

/* Frees the findings. Returns DD_CODE_COUNT if there is none. */
static dd_code first_of(dd_task *task, dd_status status, dd_findings *findings)
{
    const dd_code code = findings->count > 0 ? findings->items[0].code : DD_CODE_COUNT;
    dd_findings_free(findings);
    if (status != DD_OK && code == DD_CODE_COUNT) {
        dd_abandon(task, status);
    }
    return code;
}

static dd_code first_code(const search *s, const dd_bytes *files)
{
    const dd_options *options = &s->task->options;
    dd_findings findings;
    if (s->file_count == 1) {
        return first_of(
            s->task,
            (dd_is_procrep(*files) ? dd_validate_procrep : dd_validate)(*files, &findings, options),
            &findings);
    }
    dd_profile *profile = NULL;
    dd_status status = dd_load_pair(files[DD_PROFILE_FILE], files[DD_PROCREP_FILE], &profile,
                                    &(dd_flow){0}, &findings, options);
    if (status == DD_OK && findings.count == 0) {
        dd_findings_free(&findings);
        status =
            dd_validate_pair(files[DD_PROCREP_FILE], profile, &(dd_pairing){0}, &findings, options);
    }
    dd_profile_free(profile);
    return first_of(s->task, status, &findings);
}

static bool shows_trouble(const search *s, const dd_bytes *files)
{
    return s->trouble.holds != NULL ? s->trouble.holds(s->trouble.context, files)
                                    : first_code(s, files) == s->code;
}

static bool is_cancelled(const search *s)
{
    return s->caller->cancel != NULL && *s->caller->cancel;
}

static size_t best_size(const search *s)
{
    return s->best[0].bytes.size + s->best[1].bytes.size;
}

static void show_progress(const search *s)
{
    const size_t total = s->inputs[0].size + (s->file_count > 1 ? s->inputs[1].size : 0);
    if (s->caller->progress.show != NULL) {
        s->caller->progress.show(s->caller->progress.context, "shrinking", total - best_size(s),
                                 total);
    }
}

static void keep_candidate(search *s, size_t file)
{
    const dd_output spare = s->kept[file];
    s->kept[file] = s->candidates[file];
    s->candidates[file] = spare;
    dd_adopt(&s->best[file], dd_gathered(&s->kept[file]));
}

static bool try_edit(search *s, size_t file, const dd_reduction *edit, dd_range range)
{
    dd_bytes files[DD_PAIR_FILES] = {s->best[0].bytes, s->best[1].bytes};
    bool differs[DD_PAIR_FILES] = {false, false};
    bool fits = true;
    void *mark = dd_alloc(s->task, 0, 1);
    for (size_t i = 0; i < s->file_count; i++) {
        dd_output *out = &s->candidates[i];
        out->size = 0;
        if (i == file || edit->follow != NULL) {
            (i == file ? edit->apply : edit->follow)(&s->best[i], range, out);
        }
        differs[i] = (i == file || out->size > 0) && !dd_same_bytes(dd_gathered(out), files[i]);
        files[i] = differs[i] ? dd_gathered(out) : files[i];
        fits &= files[i].size <= s->inputs[i].size;
    }
    dd_free_since(s->task, mark);
    dd_free(mark);
    const bool helps = (differs[0] || differs[1]) && fits && shows_trouble(s, files);
    for (size_t i = 0; i < DD_PAIR_FILES; i++) {
        if (helps && differs[i]) {
            keep_candidate(s, i);
        }
    }
    show_progress(s);
    return helps;
}

/* Ranges go from the end backwards, because an edit renumbers only the items after it. */
static bool take_turn(search *s, size_t file, const dd_reduction *edit)
{
    bool helped = false;
    size_t count = edit->count(&s->best[file]);
    uint64_t misses = 0;
    for (size_t width = count; width > 0;
         width = dd_min(width - 1, (dd_min(width, count) + 1) / 2)) {
        for (size_t end = count; end > 0 && !is_cancelled(s);) {
            const size_t start = end - dd_min(width, end);
            if (try_edit(s, file, edit, (dd_range){start, end})) {
                count = edit->count(&s->best[file]);
                helped = true;
                misses = 0;
            } else if (++misses > s->most_misses || misses * best_size(s) > MOST_MISSED_BYTES) {
                return helped;
            }
            end = dd_min(start, count);
        }
    }
    return helped;
}

/* A procrep goes first, because a profile must keep each procedure that has a body. */
static bool take_turns(search *s, const dd_reduction *const *edits)
{
    bool helped = false;
    for (size_t file = s->file_count; file-- > 0;) {
        for (const dd_reduction *const *edit = edits; *edit != NULL && !is_cancelled(s); edit++) {
            helped |= take_turn(s, file, *edit);
        }
    }
    return helped;
}

static void take_rounds(search *s)
{
    static const dd_reduction *const cuts[] = {
        &dd_drop_pds,     &dd_drop_pss,        &dd_drop_csds,        &dd_drop_csss,
        &dd_drop_points,  &dd_drop_callers,    &dd_drop_records,     &dd_drop_modules,
        &dd_drop_bodies,  &dd_drop_some_goals, &dd_drop_early_goals, &dd_drop_variables,
        &dd_drop_strings, &dd_hoist_a_goal,    &dd_drop_bytes,       NULL};
    static const dd_reduction *const disguises[] = {&dd_replace_strings, &dd_shorten_strings,
                                                    &dd_overwrite_text, NULL};
    for (s->most_misses = FIRST_MISSES; s->most_misses < MOST_MISSES;) {
        const size_t before = best_size(s);
        take_turns(s, cuts);
        s->most_misses *= best_size(s) < before - before / 4 ? 1 : 4;
    }
    for (unsigned round = 1; round <= MOST_ROUNDS; round++) {
        /* Text is cheaper to drop than to replace, so it waits until the cuts stall. */
        const bool cuts_go_on = take_turns(s, cuts) && round < MOST_ROUNDS;
        if (!cuts_go_on && !take_turns(s, disguises)) {
            break;
        }
    }
}

static dd_status shrink(dd_task *task, search begun, const dd_sink *sinks, dd_sink left)
{
    search *s = &begun;
    s->task = task;
    s->code = s->trouble.holds == NULL ? first_code(s, s->inputs) : DD_CODE_COUNT;
    if (s->trouble.holds == NULL ? s->code == DD_CODE_COUNT : !shows_trouble(s, s->inputs)) {
        return DD_BAD_ARGUMENT;
    }
    for (size_t i = 0; i < s->file_count; i++) {
        /* Even an empty file has an address, and it is older than what a trial frees. */
        s->kept[i] = (dd_output){.task = task, .data = dd_alloc(task, 0, 1)};
        s->candidates[i] = (dd_output){.task = task, .data = dd_alloc(task, 0, 1)};
        s->best[i] = (dd_specimen){task,
                                   .is_procrep = s->file_count > 1 ? i == DD_PROCREP_FILE
                                                                   : dd_is_procrep(s->inputs[i]),
                                   .partner = s->file_count > 1 ? &s->best[1 - i] : NULL};
        dd_adopt(&s->best[i], s->inputs[i]);
    }
    take_rounds(s);
    const dd_status outcome = is_cancelled(s) ? DD_CANCELLED : DD_OK;
    for (size_t i = 0; i < s->file_count; i++) {
        dd_list_text(&s->best[i], left);
    }
    for (size_t i = 0; i < s->file_count; i++) {
        if (s->best[i].bytes.size > 0 && !sinks[i].write(sinks[i].context, s->best[i].bytes)) {
            return DD_STOPPED;
        }
    }
    return outcome;
}

static dd_status shrink_as_task(search s, const dd_sink *sinks, dd_sink left,
                                const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, shrink(task, s, sinks, left));
}

static dd_status run_search(search s, const dd_sink *sinks, dd_sink left, const dd_options *options)
{
    const dd_options caller = options != NULL ? *options : (dd_options){0};
    dd_options quiet = caller;
    quiet.progress = (dd_progress){0};
    quiet.cancel = NULL;
    s.caller = &caller;
    const dd_status status = shrink_as_task(s, sinks, left, &quiet);
    if (caller.progress.show != NULL) {
        caller.progress.show(caller.progress.context, NULL, 0, 0);
    }
    return status;
}

static bool holds_of_one(void *context, const dd_bytes *files)
{
    const dd_predicate *trouble = context;
    return trouble->holds(trouble->context, *files);
}

dd_status dd_shrink(dd_bytes input, dd_predicate trouble, dd_sink sink, dd_sink left,
                    const dd_options *options)
{
    const dd_pair_predicate of_one = {trouble.holds != NULL ? holds_of_one : NULL, &trouble};
    return run_search((search){.file_count = 1, .inputs = &input, .trouble = of_one}, &sink, left,
                      options);
}

dd_status dd_shrink_pair(const dd_bytes files[DD_PAIR_FILES], dd_pair_predicate trouble,
                         const dd_sink sinks[DD_PAIR_FILES], dd_sink left,
                         const dd_options *options)
{
    return run_search((search){.file_count = DD_PAIR_FILES, .inputs = files, .trouble = trouble},
                      sinks, left, options);
}
