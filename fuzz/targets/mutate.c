/* Any file: mutate refuses just those without a profile's first line. For the rest it writes other
 * bytes, the same ones each time, in bounded memory. Each of its ways of changing a valid file is
 * also called alone, and must do what its name says and no more. */
#include "synth/mutate.h"
#include "check/validate.h"
#include "judged.h"
#include "lookalikes.h"
#include "mutator.h"

enum {
    MOST_EDITS = 8,
    MOST_COPIED = 24,
    LONGEST_STRETCH = 256
};

typedef void change(dd_output *out, dd_bytes file, dd_random *random);

static dd_status gather(dd_task *task, change *how, dd_bytes file, uint64_t seed, buffer *result)
{
    dd_output out = {.task = task};
    how(&out, file, &(dd_random){seed});
    append(result, dd_gathered(&out));
    return DD_OK;
}

static dd_status apply(change *how, dd_bytes file, uint64_t seed, buffer *result)
{
    DD_RETURN_AS_TASK(NULL, NULL, gather(task, how, file, seed, result));
}

static size_t common_start(dd_bytes a, dd_bytes b)
{
    size_t n = 0;
    while (n < a.size && n < b.size && a.data[n] == b.data[n]) {
        n++;
    }
    return n;
}

static size_t common_end(dd_bytes a, dd_bytes b)
{
    size_t n = 0;
    while (n < a.size && n < b.size && a.data[a.size - 1 - n] == b.data[b.size - 1 - n]) {
        n++;
    }
    return n;
}

static dd_bytes record_at(dd_bytes file, const ref_profile *p, size_t i)
{
    return dd_slice(file, (size_t)p->starts.items[i], (size_t)p->starts.items[i + 1]);
}

static void spell_plainly(dd_output *out, dd_bytes file, dd_random *random)
{
    dd_profile *profile = dd_check_and_load(&(dd_finding_log){.task = out->task}, file);
    dd_append_spelled(out, profile, (dd_spelling){.mend_sums = true}, random);
}

static void judge_plain_spelling(dd_bytes file, ref_whole *m, dd_bytes out)
{
    ref_profile *p = &m->p;
    (void)file;
    p->user_quanta = 0;
    for (size_t i = 0; i < p->csd_count; i++) {
        p->user_quanta += p->csds[i].counters[QUANTA];
    }
    REQUIRE(dd_same_bytes(out, bytes_in(ref_encode_laid_out(m, NULL))));
}

static void scramble(dd_output *out, dd_bytes file, dd_random *random)
{
    dd_profile *profile = dd_check_and_load(&(dd_finding_log){.task = out->task}, file);
    dd_append_spelled(out, profile, (dd_spelling){.scrambled = true}, random);
}

static void judge_scrambling(dd_bytes file, ref_whole *m, dd_bytes out)
{
    (void)file;
    ref_whole q = model_of(out);
    REQUIRE(reference_check(out.data, out.size).valid);
    REQUIRE(dd_same_bytes(bytes_in(ref_canonical(m)), bytes_in(ref_canonical(&q))));
    reference_release(&q.p);
}

static bool has_ps_like(const ref_profile *p, const ref_ps *ps)
{
    bool has = false;
    for (const ref_ps *old = p->pss; old < p->pss + p->ps_count; old++) {
        has |= ref_same_string(old->label.def_module, ps->label.def_module) &&
               old->csss.count == ps->csss.count && old->point_count == ps->point_count;
    }
    return has;
}

/* Ids, owners and the lengths of lists still fit, and nothing is cut off from the root. */
static void judge_graph_edit(dd_bytes file, ref_whole *m, dd_bytes out)
{
    ref_profile *p = &m->p;
    static const bool may_break[RULE_COUNT] = {
        [RULE_COUNTER_RANGE] = true,   [RULE_SLOT_KIND_MISMATCH] = true,
        [RULE_CALLEE_MISMATCH] = true, [RULE_BAD_ROOT] = true,
        [RULE_ROOT_CALLED] = true,     [RULE_CLIQUE_ENTRIES] = true,
        [RULE_CALLS_MISMATCH] = true,  [RULE_CALL_SEQS_SUM] = true,
        [RULE_QUANTA_SUM] = true};
    (void)file;
    ref_profile q = {0};
    REQUIRE(reference_decode(&q, out.data, out.size));
    ref_rules_ok(&q);
    for (reference_rule rule = 0; rule < q.breaches.judged; rule++) {
        REQUIRE(!q.breaches.broken[rule] || may_break[rule]);
    }
    REQUIRE(!q.breaches.broken[RULE_CALL_SEQS_SUM] || q.call_seqs == p->call_seqs);
    REQUIRE(!q.breaches.broken[RULE_QUANTA_SUM] || q.user_quanta == p->user_quanta);
    REQUIRE(q.version == p->version && q.flags == p->flags);
    REQUIRE(q.ps_count >= p->ps_count && q.ps_count <= p->ps_count + MOST_EDITS);
    REQUIRE(q.pd_count <= p->pd_count + (size_t)MOST_EDITS * (MOST_COPIED + 1));
    for (size_t i = 0; i < q.ps_count; i++) {
        REQUIRE(has_ps_like(p, &q.pss[i]));
    }
    reference_release(&q);
}

/* Nothing changes outside one record, or the header. */
static void judge_field_edit(dd_bytes file, ref_whole *m, dd_bytes out)
{
    ref_profile *p = &m->p;
    const size_t start = common_start(file, out);
    const size_t end = file.size - common_end(file, out);
    REQUIRE(start >= strlen("Mercury deep profiler data version "));
    for (size_t i = 0; i < p->starts.count; i++) {
        REQUIRE(p->starts.items[i] <= start || p->starts.items[i] >= end);
    }
}

/* The records but one are as they were, in their order, and the sizes grow only for a new one. */
static void judge_record_edit(dd_bytes file, ref_whole *m, dd_bytes out)
{
    ref_profile *p = &m->p;
    ref_profile q = {0};
    if (p->has_end_token || p->has_padded_number) {
        return;
    }
    REQUIRE(reference_decode(&q, out.data, out.size) && q.root == p->root);
    const size_t before = p->starts.count - 1;
    const size_t after = q.starts.count - 1;
    size_t same = 0;
    while (same < dd_min(before, after) &&
           dd_same_bytes(record_at(file, p, same), record_at(out, &q, same))) {
        same++;
    }
    const uint64_t growth = q.declared_csds + q.declared_csss + q.declared_pds + q.declared_pss -
                            (p->csd_count + p->css_count + p->ps_count + p->pd_count);
    const dd_bytes rest = dd_after(file, (size_t)p->starts.items[same]);
    const dd_bytes now = dd_after(out, (size_t)q.starts.items[same]);
    const dd_bytes gone = same < before ? record_at(file, p, same) : rest;
    const dd_bytes come = same < after ? record_at(out, &q, same) : now;
    if (after == before + 1) {
        REQUIRE(same > 0 && dd_same_bytes(dd_after(now, come.size), rest));
        REQUIRE(growth == !dd_same_bytes(come, record_at(file, p, same - 1)));
        ref_check_ids(&q);
        REQUIRE(q.breaches.broken[RULE_BAD_ID] == (growth == 0));
    } else if (after == before - 1) {
        REQUIRE(growth == 0 && dd_same_bytes(dd_after(rest, gone.size), now));
    } else {
        const dd_bytes others = dd_after(rest, gone.size);
        const bool moved = common_start(others, now) == others.size &&
                           dd_same_bytes(dd_after(now, others.size), gone);
        const bool resized = dd_same_bytes(others, dd_after(now, come.size)) && come.size > 0 &&
                             come.data[0] >= TAG_PS && common_start(come, gone) >= 2;
        REQUIRE(after == before && growth == 0 && (moved || resized));
    }
    reference_release(&q);
}

/* Whether `out` is `original` with the table sizes 0, as far as it goes. */
static bool is_unsized(dd_bytes original, const ref_profile *p, dd_bytes out)
{
    const size_t sizes = (size_t)(p->program.bytes - original.data) + p->program.size + 8;
    bool is = out.size <= original.size && out.size >= p->starts.items[0];
    for (size_t i = 0; is && i < out.size; i++) {
        is = out.data[i] == (i >= sizes && i < sizes + 32 ? 0 : original.data[i]);
    }
    return is;
}

static bool is_as_text(dd_bytes file, dd_bytes out)
{
    size_t at = 0;
    for (size_t i = 0; i < file.size; i++) {
        const bool has_return = file.data[i] != '\n' || (at < out.size && out.data[at++] == '\r');
        if (!has_return || at == out.size || out.data[at++] != file.data[i]) {
            return false;
        }
    }
    return at == out.size;
}

static void judge_accident(dd_bytes file, ref_whole *m, dd_bytes out)
{
    ref_profile *p = &m->p;
    const size_t start = common_start(file, out);
    const size_t end = common_end(file, out);
    size_t zeros = 0;
    for (size_t i = file.size; i < out.size; i++) {
        zeros += out.data[i] == 0;
    }
    const bool is_cut = start == out.size;
    const bool is_near = out.size + LONGEST_STRETCH >= file.size && /* A hole, or a repeat. */
                         out.size <= file.size + LONGEST_STRETCH && start + end >= out.size;
    const bool is_overwritten = out.size == file.size && start + end + LONGEST_STRETCH >= file.size;
    const bool is_padded =
        start == file.size && out.size == file.size + zeros && zeros <= LONGEST_STRETCH;
    const bool is_joined = end == file.size && start + end >= out.size;
    REQUIRE(is_cut || is_near || is_overwritten || is_padded || is_joined ||
            is_unsized(file, p, out) || is_as_text(file, out));
}

static void tie(dd_output *out, dd_bytes file, dd_random *random)
{
    (void)file;
    dd_append_tied_profile(out, random);
}

/* Under the root, one PD calls 2 to 5 others, and each of those calls it back. */
static void judge_ties(dd_bytes file, ref_whole *m, dd_bytes out)
{
    (void)file, (void)m;
    ref_profile q = {0};
    REQUIRE(reference_decode(&q, out.data, out.size) && ref_rules_ok(&q));
    const uint64_t parent = q.csds[q.pds[q.root - 1].slots[0].csds.items[0] - 1].callee;
    const ref_slot *slots = q.pds[parent - 1].slots;
    const size_t members = slots[0].csds.count;
    size_t calls = 0;
    uint64_t counted = 0;
    for (const ref_csd *csd = q.csds; csd < q.csds + q.csd_count; csd++) {
        calls += csd->callee == parent;
        for (size_t i = 0; i < COUNTERS; i++) {
            counted += csd->counters[i];
        }
    }
    REQUIRE(members >= 2 && members <= 5 && slots[1].csds.count == 0);
    REQUIRE(q.pd_count == 2 + members && calls == 1 + members && counted - q.csd_count <= 1);
    reference_release(&q);
}

static void check_ways(dd_bytes file, uint64_t seed)
{
    static const struct {
        change *how;
        void (*judge)(dd_bytes file, ref_whole *m, dd_bytes out);
    } ways[] = {{dd_mutate_graph, judge_graph_edit},   {dd_mutate_field, judge_field_edit},
                {dd_mutate_record, judge_record_edit}, {dd_mutate_bytes, judge_accident},
                {scramble, judge_scrambling},          {tie, judge_ties},
                {spell_plainly, judge_plain_spelling}};
    for (unsigned turn = 0; turn < DD_COUNT_OF(ways); turn++) {
        if (has_turn(seed, turn, DD_COUNT_OF(ways))) {
            ref_whole m = model_of(file);
            buffer out = {0};
            REQUIRE(apply(ways[turn].how, file, ~seed, &out) == DD_OK);
            if (out.size > 0) {
                ways[turn].judge(file, &m, bytes_of(out));
            }
            REQUIRE(out.size > 0 || ways[turn].how == dd_mutate_bytes ||
                    (ways[turn].how == dd_mutate_record && m.p.csd_count == 0));
            free(out.data);
            reference_release(&m.p);
        }
    }
}

static bool has_first_line(dd_bytes input)
{
    return dd_has_prefix(input, "Mercury deep profiler data version 8\n") ||
           dd_has_prefix(input, "Mercury deep profiler data version 9\n");
}

static void check_whole(dd_bytes input, uint64_t seed)
{
    meter m;
    start_meter(&m, 4 * input.size);
    buffer out = {0};
    dd_findings findings;
    const dd_status status = dd_mutate(input, seed, sink_into(&out), &findings, &m.options);
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
    REQUIRE(status == (has_first_line(input) ? DD_OK : DD_INVALID));
    REQUIRE((out.size > 0) == (status == DD_OK));
    REQUIRE(status != DD_OK || !dd_same_bytes(bytes_of(out), input));

    const buffer again = mutated(input, seed);
    REQUIRE(dd_same_bytes(bytes_of(again), bytes_of(out)));
    free(out.data);
    free(again.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    if (has_turn(seed + 1, 0, 3)) {
        check_whole(input, seed);
    }
    const buffer made = reference_check(data, size).valid ? (buffer){0} : lookalikes(seed, 0);
    check_ways(made.size > 0 ? bytes_of(made) : input, seed);
    free(made.data);
    return 0;
}
