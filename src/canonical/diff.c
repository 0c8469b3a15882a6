/* Two profiles mean the same if their canonical bytes are equal. If the bytes differ, the other
 * comparisons only explain the difference. */
#include "canonical/diff.h"
#include "data/store.h"
#include "deepdata/edit.h"

static void diff_number(dd_output *out, const char *name, uint64_t a, uint64_t b)
{
    if (a != b) {
        dd_append_text(out, "header: %s %" PRIu64 " -> %" PRIu64 "\n", name, a, b);
    }
}

static void diff_headers(dd_output *out, const dd_header *a, const dd_header *b)
{
    diff_number(out, "version", a->version, b->version);
    if (!dd_same_bytes(a->program, b->program)) {
        dd_append_text(out, "header: program ");
        dd_append_strings(out, a->program, b->program);
    }
    if (a->flags != b->flags) {
        dd_append_text(out, "header: flags 0x%" PRIx64 " -> 0x%" PRIx64 "\n", a->flags, b->flags);
    }
    diff_number(out, "ticks_per_second", a->ticks_per_second, b->ticks_per_second);
    diff_number(out, "instrument_quanta", a->instrument_quanta, b->instrument_quanta);
    diff_number(out, "user_quanta", a->user_quanta, b->user_quanta);
    diff_number(out, "call_seqs", a->call_seqs, b->call_seqs);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        if (a->sizes[kind] != b->sizes[kind]) {
            dd_append_text(out, "header: %ss %" PRIu64 " -> %" PRIu64 "\n", dd_kind_name(kind),
                           a->sizes[kind], b->sizes[kind]);
        }
    }
}

static bool same_bytes_in_order(dd_task *task, const dd_ordered *a, const dd_ordered *b)
{
    dd_output x = {.task = task};
    dd_output y = {.task = task};
    dd_append_ordered(&x, a);
    dd_append_ordered(&y, b);
    const bool same = dd_same_bytes(dd_gathered(&x), dd_gathered(&y));
    dd_free(x.data);
    dd_free(y.data);
    return same;
}

/* The result shares all but its counters with the original. */
static dd_profile without(dd_task *task, const dd_profile *original, uint64_t ignored)
{
    dd_profile p = *original;
    p.header.program = (ignored & DD_IGNORE_PROGRAM) != 0 ? dd_bytes_of("") : p.header.program;
    if ((ignored & DD_IGNORE_QUANTA) == 0) {
        return p;
    }
    const size_t rows = (size_t)dd_last(&p, DD_CSD) + 1;
    p.header.ticks_per_second = p.header.instrument_quanta = p.header.user_quanta = 0;
    p.present = dd_alloc(task, rows, sizeof *p.present);
    p.first_counter = dd_alloc(task, rows, sizeof *p.first_counter);
    p.counters = p.high_halves = NULL;
    p.used.counters = 0;
    for (uint32_t csd = 0; csd < rows; csd++) {
        dd_counters counters = dd_counters_of(original, csd);
        counters.of[DD_QUANTA] = 0;
        dd_store_counters(task, &p, csd, counters);
    }
    return p;
}

static dd_status diff(dd_task *task, const dd_profile *first, const dd_profile *second,
                      uint64_t ignored, bool *same, dd_sink account)
{
    const dd_profile kept[] = {without(task, first, ignored), without(task, second, ignored)};
    const dd_ordered a = dd_put_in_order(task, &kept[0]);
    const dd_ordered b = dd_put_in_order(task, &kept[1]);
    *same = same_bytes_in_order(task, &a, &b);
    if (*same) {
        return DD_OK;
    }
    dd_output out = {.task = task};
    diff_headers(&out, &a.profile.header, &b.profile.header);
    dd_diff_pss(&out, &a, &b);
    /* Whether a profile has a canonical form depends only on its meaning. Different bytes therefore
     * prove a difference unless both profiles lack one. */
    if (dd_ref_row(a.unsettled) == 0 || dd_ref_row(b.unsettled) == 0) {
        dd_diff_graphs(&out, &a.profile, &b.profile);
    } else if (out.size == 0) {
        return DD_AMBIGUOUS;
    }
    if (out.size == 0) {
        dd_append_text(&out,
                       "they differ in which of several procedures with one label is meant\n");
    }
    out.sink = account;
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_diff(const dd_profile *a, const dd_profile *b, bool *same, dd_sink account,
                  const dd_options *options)
{
    return dd_diff_ignoring(a, b, 0, same, account, options);
}

dd_status dd_diff_ignoring(const dd_profile *a, const dd_profile *b, uint64_t ignored, bool *same,
                           dd_sink account, const dd_options *options)
{
    *same = false;
    DD_RETURN_AS_TASK(options, NULL, diff(task, a, b, ignored, same, account));
}
