/* A sum of runs is valid, has each procedure's counts, and has a context for each of the runs'. Its
 * canonical form is the same in any order and grouping. The runs are the input, a respelling of it
 * and an edit of it; or three of a generated program, which must never be refused. */
#include "generators/mutator.h"
#include "generators/respell.h"
#include "oracles/models.h"

enum {
    RUNS = 3,
    COVERAGE = COUNTERS /* Its place among the sums. */
};

typedef struct {
    const buffer *files;
    size_t left;
    dd_profile *run;
} source;

static bool next_run(void *context, const dd_profile **run)
{
    source *s = context;
    dd_profile_free(s->run);
    s->run = NULL;
    if (s->left > 0) {
        REQUIRE(dd_load(bytes_of(*s->files++), &s->run, NULL, NULL) == DD_OK);
        s->left--;
    }
    *run = s->run;
    return true;
}

/* Empty if the runs are refused. */
static buffer merged(const buffer *files, size_t count, dd_merge_report *report)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += files[i].size;
    }
    meter m;
    start_meter(&m, size);
    source s = {files, count, NULL};
    buffer out = {0};
    const dd_status status = dd_merge((dd_runs){next_run, &s}, sink_into(&out), report, &m.options);
    stop_meter(&m);
    dd_profile_free(s.run);
    REQUIRE(status == (out.size > 0 ? DD_OK : DD_UNMERGEABLE));
    REQUIRE((status == DD_OK) == (report->objection[0] == '\0'));
    require_safe_text(dd_bytes_of(report->objection), false);
    REQUIRE(out.size == 0 || reference_check(out.data, out.size).valid);
    return out;
}

static uint64_t weight_of(const ref_profile *p, const ref_pd *pd)
{
    const ref_label *label = &p->pss[pd->ps - 1].label;
    return seed_from(bytes_in(label->name)) * 3 + seed_from(bytes_in(label->module)) +
           label->arity * 2 + 1;
}

/* Each count has a weight by its procedure's name, so equal sums mean equal counts for each.
 * Returns whether the file has placeholders. */
static bool add_weighted(const ref_profile *p, uint64_t sums[COUNTERS + 1])
{
    bool is_repaired = false;
    for (const ref_csd *csd = p->csds; csd < p->csds + p->csd_count; csd++) {
        for (size_t i = 0; i < COUNTERS; i++) {
            sums[i] += weight_of(p, &p->pds[csd->callee - 1]) * csd->counters[i];
        }
    }
    for (const ref_pd *pd = p->pds; pd < p->pds + p->pd_count; pd++) {
        for (size_t i = 0; i < pd->coverage_counts.count; i++) {
            sums[COVERAGE] += (weight_of(p, pd) + 2 * i) * pd->coverage_counts.items[i];
        }
    }
    for (const ref_ps *ps = p->pss; ps < p->pss + p->ps_count; ps++) {
        is_repaired |= ref_spells(ps->label.module, "lost+found");
        for (size_t i = 0; i < ps->point_count; i++) {
            sums[COVERAGE] += (weight_of(p, &(ref_pd){.ps = ps->id}) + 2 * i) * ps->points[i].count;
        }
    }
    return is_repaired;
}

/* The one context of the sum that a slot leads to for this call's procedure, or the second such if
 * the first is counted otherwise. */
static uint64_t callee_in_sum(const ref_profile *sum, const ref_slot *slot, const ref_label *label,
                              bool has_call_seqs)
{
    uint64_t found = 0;
    for (size_t i = 0; i < slot->csds.count; i++) {
        const ref_csd *csd = &sum->csds[slot->csds.items[i] - 1];
        if (ref_same_label(ref_callee_label(sum, csd), label) &&
            (found == 0 || (csd->counters[CALL_SEQS] != 0) == has_call_seqs)) {
            found = csd->callee;
        }
    }
    return found;
}

/* Each chain of calls in the run is one in the sum, and all chains to one context end in one. */
static void require_chains(ref_profile *run, const ref_profile *sum)
{
    uint64_t *image = reference_allocate(run, run->pd_count + 1, sizeof *image);
    uint64_t *due = reference_allocate(run, run->pd_count, sizeof *due);
    image[due[0] = run->root] = sum->root;
    for (size_t count = 1; count > 0;) {
        const ref_pd *pd = &run->pds[due[--count] - 1];
        for (size_t slot = 0; slot < pd->slot_count; slot++) {
            for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
                const ref_csd *csd = &run->csds[pd->slots[slot].csds.items[i] - 1];
                const uint64_t to =
                    callee_in_sum(sum, &sum->pds[image[pd->id] - 1].slots[slot],
                                  ref_callee_label(run, csd), csd->counters[CALL_SEQS] != 0);
                REQUIRE(to != 0 && (image[csd->callee] == 0 || image[csd->callee] == to));
                if (image[csd->callee] == 0) {
                    image[due[count++] = csd->callee] = to;
                }
            }
        }
    }
}

/* A wrap that the port counts prove is undone, and the exit of a link may give way. */
static void require_sums(const buffer *runs, size_t count, buffer result, bool is_generated)
{
    ref_whole sum = model_of(bytes_of(result));
    uint64_t parts[COUNTERS + 1] = {0};
    uint64_t whole[COUNTERS + 1] = {0};
    uint64_t call_seqs = 0;
    for (size_t i = 0; i < count; i++) {
        ref_whole run = model_of(bytes_of(runs[i]));
        add_weighted(&run.p, parts);
        call_seqs += run.p.call_seqs;
        if (is_generated) {
            require_chains(&run.p, &sum.p);
        }
        reference_release(&run.p);
    }
    const bool is_repaired = add_weighted(&sum.p, whole);
    for (size_t i = 0; i <= COUNTERS; i++) {
        REQUIRE(parts[i] == whole[i] ||
                (i == CALL_SEQS && (uint32_t)parts[i] == (uint32_t)whole[i]) ||
                (i == EXITS && is_repaired));
    }
    REQUIRE(sum.p.call_seqs == call_seqs);
    reference_release(&sum.p);
}

static void require_same_meaning(buffer a, buffer b)
{
    ref_whole x = model_of(bytes_of(a));
    ref_whole y = model_of(bytes_of(b));
    REQUIRE(dd_same_bytes(bytes_in(ref_canonical(&x)), bytes_in(ref_canonical(&y))));
    reference_release(&x.p);
    reference_release(&y.p);
}

/* Frees the runs. */
static void check_runs(buffer runs[RUNS], bool is_generated)
{
    dd_merge_report report;
    const buffer all = merged(runs, RUNS, &report);
    const buffer part = merged((buffer[]){runs[2], runs[0]}, 2, &report);
    const buffer grouped =
        part.size > 0 ? merged((buffer[]){runs[1], part}, 2, &report) : (buffer){0};
    REQUIRE(!is_generated || (all.size > 0 && grouped.size > 0));
    if (all.size > 0) {
        require_sums(runs, RUNS, all, is_generated);
    }
    if (all.size > 0 && grouped.size > 0) {
        require_same_meaning(all, grouped);
    }
    free(all.data);
    free(part.data);
    free(grouped.data);
    for (size_t i = 0; i < RUNS; i++) {
        free(runs[i].data);
    }
}

static void check_doubling(buffer file)
{
    dd_merge_report once;
    dd_merge_report twice;
    free(merged(&file, 1, &once).data);
    const buffer doubled = merged((buffer[]){file, file}, 2, &twice);
    REQUIRE(!once.blames_run && !twice.blames_run);
    if (doubled.size > 0) {
        REQUIRE(twice.contexts == once.contexts && twice.call_seqs == 2 * once.call_seqs);
        REQUIRE(twice.contexts <= reference_check(file.data, file.size).records[TAG_PD]);
        require_sums((buffer[]){file, file}, 2, doubled, false);
    }
    free(doubled.data);
}

static void generate_runs(dd_random *random, buffer runs[RUNS])
{
    dd_recipe recipe = {.program_seed = dd_random_bits(random), .version = DD_NEWEST_FORMAT};
    recipe.procs = DD_FEWEST_PROCS + dd_below(random, 20);
    recipe.coverage = (dd_coverage)dd_below(random, DD_COVERAGE_BY_PD + 1);
    recipe.procrep = dd_chance(random, 30) ? DD_PROCREP_6 : DD_NO_PROCREP;
    for (size_t i = 0; i < RUNS; i++) {
        recipe.run_seed = dd_random_bits(random);
        recipe.csds = dd_below(random, 120);
        REQUIRE(dd_generate(&recipe, sink_into(&runs[i]), NULL) == DD_OK);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    dd_random random = {seed_from(input)};
    buffer runs[RUNS] = {{0}};
    const bool is_generated = !reference_check(data, size).valid;
    if (is_generated) {
        generate_runs(&random, runs);
    } else {
        append(&runs[0], input);
        runs[1] = respelled(input, dd_random_bits(&random));
        runs[2] = edited(input, &random);
        if (!reference_check(runs[2].data, runs[2].size).valid) {
            runs[2].size = 0;
            append(&runs[2], input);
        }
    }
    check_doubling(runs[0]);
    check_runs(runs, is_generated);
    return 0;
}
