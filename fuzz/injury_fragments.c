/* A fragment of a profile stands alone, or inside another profile. */
#include "data/format.h"
#include "hook_search.h"
#include "injury_case.h"

/* Nothing can be said of the share that is missing. */
void keep_only_statics(injury_case *c)
{
    splice(&c->injured, 0, c->truth.statics->start, dd_bytes_of(""));
    allow_layout_search(true);
    examine(c, NULL);
    require_error(c, DD_DAMAGED_START, 0);
    REQUIRE(c->repair.status == DD_OK && c->repair.report.outcome == DD_SHARE_UNKNOWN);
    REQUIRE(c->repair.report.pds + c->repair.report.csds + c->repair.report.names_kept == 0);
}

static bool starts_fragment(const record *r)
{
    return r->ps != NULL || (is_confirmed_call(r) && r[1].pd != NULL);
}

/* A few records follow what is left of a first line, or the first line of another version. Only if
 * they are enough is the file a profile with a damaged start. */
void keep_fragment(injury_case *c)
{
    static const struct {
        const char *start;
        dd_code otherwise;
    } lines[] = {{"", DD_NOT_A_PROFILE},
                 {"Mercury deep", DD_NOT_A_PROFILE},
                 {"profiler data", DD_NOT_A_PROFILE},
                 {"data version", DD_NOT_A_PROFILE},
                 {"Mercury deep profiler data\n", DD_OLD_VERSION},
                 {DD_DATA_MAGIC "0\n", DD_OLD_VERSION},
                 {DD_DATA_MAGIC "1\n", DD_OLD_VERSION},
                 {DD_DATA_MAGIC "88\n", DD_NEW_VERSION},
                 {DD_DATA_MAGIC "99\n", DD_NEW_VERSION}};
    const size_t line = draw(c, DD_COUNT_OF(lines));
    const record *first = draw_record(c, starts_fragment);
    const record *end =
        first + dd_min(1 + is_call(first) + draw(c, 5), (size_t)(c->truth.end - first));
    uint64_t call_seqs = 0;
    for (const record *r = first; r < end; r++) {
        call_seqs += is_call(r) ? r->csd->counters[CALL_SEQS] : 0;
    }
    const size_t calls = count_records(first, end, TAG_CSD);
    const size_t procedures = count_records(first, end, TAG_PS);
    const bool is_enough = line < 2   ? calls + procedures >= 2 && end - first >= 4
                           : line < 4 ? true
                                      : procedures > 1 || (calls > 0 && call_seqs >= calls);
    splice(&c->injured, end[-1].end, c->injured.size, dd_bytes_of(""));
    put_garbage(&c->injured, 0, first->start, 100); /* No header reaches further. */
    memcpy(c->injured.data, lines[line].start, strlen(lines[line].start));
    allow_layout_search(true);
    examine(c, NULL);
    REQUIRE(c->findings.items->code == (is_enough ? DD_DAMAGED_START : lines[line].otherwise));
    REQUIRE(c->repair.status == (is_enough ? DD_OK : DD_INVALID));
}

/* The last calls and contexts of a longer run of another program stand in garbage before the
 * statics. */
void mix_in_other_run(injury_case *c)
{
    const linked_file *f = &c->truth;
    dd_recipe recipe = c->recipe;
    recipe.program_seed++;
    recipe.csds = (uint32_t)f->model.csd_count + 40;
    buffer bytes = {0};
    REQUIRE(dd_generate(&recipe, sink_into(&bytes), NULL) == DD_OK);
    linked_file other = link_file(bytes_of(bytes));
    const record *first = other.statics;
    uint64_t reshaped = 0; /* Bits for the procedures that have another number of call sites. */
    for (const record *r = other.statics - 1;
         r > other.records && (is_call(r) || r->id > f->model.pd_count); r--) {
        first = starts_fragment(r) && r->id > f->model.csd_count ? r : first;
    }
    for (const record *r = first; r < other.statics; r++) {
        const record *ps =
            r->pd != NULL && r->pd->ps <= f->model.ps_count ? f->by_id[TAG_PS][r->pd->ps] : NULL;
        reshaped |= ps != NULL && has_run(f, ps) && ps->ps->csss.count != r->pd->slot_count
                        ? UINT64_C(1) << ps->id % 64
                        : 0;
    }
    const dd_bytes block = dd_slice(other.bytes, first->start, other.statics->start);
    const size_t conflicts = (size_t)__builtin_popcountll(reshaped);
    if (conflicts >= 3 && 4 * conflicts >= count_records(first, other.statics, TAG_PD)) {
        const size_t at = f->statics->start + ZERO_BLOCK;
        put_garbage(&c->injured, f->statics->start, f->statics->start, 2 * (size_t)ZERO_BLOCK);
        splice(&c->injured, at, at, block);
        examine(c, NULL);
        REQUIRE(c->findings.items->code == DD_MIXED_PROFILES);
        REQUIRE(c->findings.items->place.offset == at);
        REQUIRE(says(c, "the %zu bytes from here are another", block.size));
        REQUIRE(c->findings.items->other.offset == at + block.size + ZERO_BLOCK);
        REQUIRE(c->repair.report.csds + 1 >= f->model.csd_count &&
                c->repair.report.csds <= f->model.csd_count);
    }
    reference_release(&other.model);
    free(bytes.data);
}
