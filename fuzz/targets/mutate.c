/* Any file: mutate refuses just those without a profile's first line. For the rest it writes other
 * bytes, the same ones each time, in bounded memory. Each of its ways of changing a valid file is
 * also called alone, and must do all that its name says and no more. */
#include "synth/mutate.h"
#include "check/validate.h"
#include "judged.h"
#include "lookalikes.h"
#include "mutator.h"

enum {
    MOST_EDITS = 8,
    MOST_COPIED = 24,
    LONGEST_STRETCH = 256,
    REPERTOIRE_ONE_IN = 128,
    MOST_TRIES = 10000 /* The rarest outcome takes about 100. */
};

/* A judge returns a bit for each of the things that a result shows its way to do. */
typedef uint64_t outcomes;

#define OUTCOMES(...) outcomes_of((const bool[]){__VA_ARGS__}, sizeof((bool[]){__VA_ARGS__}))

static outcomes outcomes_of(const bool *shown, size_t count)
{
    outcomes bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= (outcomes)shown[i] << i;
    }
    return bits;
}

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

static outcomes judge_plain_spelling(dd_bytes file, ref_whole *m, dd_bytes out)
{
    ref_profile *p = &m->p;
    (void)file;
    p->user_quanta = 0;
    for (size_t i = 0; i < p->csd_count; i++) {
        p->user_quanta += p->csds[i].counters[QUANTA];
    }
    REQUIRE(dd_same_bytes(out, bytes_in(ref_encode_laid_out(m, NULL))));
    return 0;
}

static void scramble(dd_output *out, dd_bytes file, dd_random *random)
{
    dd_profile *profile = dd_check_and_load(&(dd_finding_log){.task = out->task}, file);
    dd_append_spelled(out, profile, (dd_spelling){.scrambled = true}, random);
}

static outcomes judge_scrambling(dd_bytes file, ref_whole *m, dd_bytes out)
{
    (void)file;
    ref_whole q = model_of(out);
    REQUIRE(reference_check(out.data, out.size).valid);
    const outcomes seen =
        OUTCOMES(q.p.has_padded_number, q.p.has_zero_counter, q.p.has_end_token, q.p.root == 1,
                 q.p.root == q.p.pd_count, q.p.records[1].tag == TAG_CSS);
    REQUIRE(dd_same_bytes(bytes_in(ref_canonical(m)), bytes_in(ref_canonical(&q))));
    reference_release(&q.p);
    return seen;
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

static bool is_tree_numbered_downwards(const ref_profile *p)
{
    bool is = p->csd_count + 1 == p->pd_count;
    for (const ref_pd *pd = p->pds; pd < p->pds + p->pd_count; pd++) {
        for (const ref_slot *slot = pd->slots; slot < pd->slots + pd->slot_count; slot++) {
            for (size_t i = 0; i < slot->csds.count; i++) {
                is &= p->csds[slot->csds.items[i] - 1].callee > pd->id;
            }
        }
    }
    return is;
}

/* The first draw decides whether a second edit follows. This says which the last call made. */
static bool made_one_edit;

static void edit_graph(dd_output *out, dd_bytes file, dd_random *random)
{
    made_one_edit = !dd_chance(&(dd_random){random->state}, 40);
    dd_mutate_graph(out, file, random);
}

/* Ids, owners and the lengths of lists still fit, and nothing is cut off from the root. Where one
 * edit adds to a small tree, it copies a whole subtree. */
static outcomes judge_graph_edit(dd_bytes file, ref_whole *m, dd_bytes out)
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
    REQUIRE(!made_one_edit || q.pd_count <= p->pd_count || p->pd_count > MOST_COPIED ||
            !is_tree_numbered_downwards(p) || q.csd_count + 1 == q.pd_count);
    const bool *broken = q.breaches.broken;
    const bool same_pds = q.pd_count == p->pd_count;
    const outcomes seen = OUTCOMES(q.pd_count<p->pd_count, q.pd_count> p->pd_count + 1,
                                   q.ps_count > p->ps_count, same_pds && q.csd_count > p->csd_count,
                                   broken[RULE_CALL_SEQS_SUM], broken[RULE_CALLS_MISMATCH],
                                   same_pds && q.csd_count == p->csd_count &&
                                       q.call_seqs != p->call_seqs && !broken[RULE_CALLS_MISMATCH],
                                   q.root != 1);
    reference_release(&q);
    return made_one_edit ? seen : 0;
}

/* Nothing changes outside one field, or the version. The outcome is the kind of that field. */
static outcomes judge_field_edit(dd_bytes file, ref_whole *m, dd_bytes out)
{
    const size_t version = strlen("Mercury deep profiler data version ");
    const size_t start = common_start(file, out);
    const size_t end = file.size - common_end(file, out);
    bool is_explained = start >= version && end <= version + 1;
    outcomes seen = (outcomes)1 << FIELD_STORED_CALLS; /* No valid file has that one. */
    for (const ref_field *f = m->p.fields; f < m->p.fields + m->p.field_count; f++) {
        if (f->place.offset <= start && end <= f->place.offset + f->place.size) {
            is_explained = true;
            for (dd_field kind = FIELD_PROGRAM; kind <= FIELD_LIST_END && start < end; kind++) {
                seen |= (outcomes)(strcmp(dd_field_name(kind), f->name) == 0) << kind;
            }
        }
    }
    REQUIRE(is_explained);
    return seen;
}

/* The records but one are as they were, in their order, and the sizes grow only for a new one.
 * The outcome is a record of some tag that is dropped, repeated, added or moved, or else a PS or a
 * PD that shrinks or grows. */
static outcomes judge_record_edit(dd_bytes file, ref_whole *m, dd_bytes out)
{
    ref_profile *p = &m->p;
    ref_profile q = {0};
    if (p->has_end_token || p->has_padded_number || dd_same_bytes(file, out)) {
        return 0;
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
    size_t outcome = (after > before ? come.data[0] + 4 * (1 + (size_t)growth) : gone.data[0]) - 1U;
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
        outcome += moved ? 12U : come.size < gone.size ? 14U : 16U;
    }
    reference_release(&q);
    return (outcomes)1 << outcome;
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

static outcomes judge_accident(dd_bytes file, ref_whole *m, dd_bytes out)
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
    const bool has_zeros = is_overwritten && start < out.size && out.data[start] == 0;
    return OUTCOMES(is_cut && !is_near, is_near && !is_cut && out.size < file.size,
                    is_near && !is_joined && !is_padded && out.size > file.size,
                    has_zeros && start + end + 16 < out.size && out.data[out.size - end - 1] == 0,
                    is_overwritten && !has_zeros && !is_cut, is_padded && zeros > 0,
                    is_joined && !is_near && out.size < 2 * file.size, out.size == 2 * file.size,
                    !is_cut && is_unsized(file, p, out), !is_near && is_as_text(file, out));
}

static void tie(dd_output *out, dd_bytes file, dd_random *random)
{
    (void)file;
    dd_append_tied_profile(out, random);
}

/* Under the root, one PD calls 2 to 5 others, and each of those calls it back. */
static outcomes judge_ties(dd_bytes file, ref_whole *m, dd_bytes out)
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
    const outcomes seen = OUTCOMES(members == 2, members == 5, counted == q.csd_count,
                                   counted > q.csd_count, q.csd_count > calls + members);
    reference_release(&q);
    return seen;
}

static const struct {
    change *how;
    outcomes (*judge)(dd_bytes file, ref_whole *m, dd_bytes out);
    size_t outcome_count;
} ways[] = {{edit_graph, judge_graph_edit, 8},
            {dd_mutate_field, judge_field_edit, FIELD_LIST_END + 1},
            {dd_mutate_record, judge_record_edit, 20},
            {dd_mutate_bytes, judge_accident, 10},
            {scramble, judge_scrambling, 6},
            {tie, judge_ties, 5},
            {spell_plainly, judge_plain_spelling, 0}};

static outcomes try_way(unsigned way, dd_bytes file, ref_whole *m, uint64_t seed)
{
    buffer out = {0};
    REQUIRE(apply(ways[way].how, file, seed, &out) == DD_OK);
    REQUIRE(out.size > 0 || ways[way].how == dd_mutate_bytes ||
            (ways[way].how == dd_mutate_record && m->p.csd_count == 0));
    const outcomes seen = out.size > 0 ? ways[way].judge(file, m, bytes_of(out)) : 0;
    free(out.data);
    return seen;
}

/* Given enough seeds, a way has each of its outcomes. */
static void check_repertoire(unsigned way, uint64_t first_seed)
{
    /* This profile has every kind of field and of list, and much recursion. */
    const dd_recipe recipe = {
        .program_seed = 2144, .csds = 24, .version = 9, .coverage = DD_COVERAGE_BY_PD};
    buffer file = {0};
    REQUIRE(dd_generate(&recipe, sink_into(&file), NULL) == DD_OK);
    ref_whole m = model_of(bytes_of(file));
    outcomes missing = ((outcomes)1 << ways[way].outcome_count) - 1;
    for (uint64_t tries = 0; missing != 0; tries++) {
        REQUIRE(tries < MOST_TRIES);
        missing &= ~try_way(way, bytes_of(file), &m, first_seed + tries);
    }
    reference_release(&m.p);
    free(file.data);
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
    const dd_bytes file = made.size > 0 ? bytes_of(made) : input;
    for (unsigned way = 0; way < DD_COUNT_OF(ways); way++) {
        if (has_turn(seed, way, DD_COUNT_OF(ways))) {
            ref_whole m = model_of(file);
            try_way(way, file, &m, ~seed);
            reference_release(&m.p);
        }
    }
    free(made.data);
    if (seed % REPERTOIRE_ONE_IN == 0) {
        check_repertoire((unsigned)(seed / REPERTOIRE_ONE_IN % DD_COUNT_OF(ways)), seed);
    }
    return 0;
}
