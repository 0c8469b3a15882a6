/* Each candidate's spelling finds it alone, and a procedure's calls add up and look the same from
 * both ends. */
#include "base/random.h"
#include "harness.h"

static void check_spelling(const dd_profile *profile, const dd_candidate *candidate,
                           const dd_options *options)
{
    dd_candidates again;
    require_safe_text(dd_bytes_of(candidate->name), false);
    require_safe_text(dd_bytes_of(candidate->file), false);
    REQUIRE(dd_find_procedures(profile, candidate->name, &again, options) == DD_OK);
    REQUIRE(again.naming == DD_NAMES_ONE && again.count == 1);
    REQUIRE(again.items[0].proc == candidate->proc);
    dd_candidates_free(&again);
}

/* The label is that of a procedure that ran. Returns one of the candidates for its name. */
static uint32_t check_name(const dd_profile *profile, const dd_label *label, dd_random *random,
                           const dd_options *options)
{
    char name[300];
    if (dd_label_name(label, name, sizeof name) >= sizeof name) {
        return 0;
    }
    if (dd_chance(random, 50)) {
        name[strcspn(name, "/")] = '\0';
    }
    dd_candidates found;
    REQUIRE(dd_find_procedures(profile, name, &found, options) == DD_OK);
    REQUIRE(found.count > 0);
    uint32_t proc = 0;
    if (found.naming != DD_NAMES_UNUSED) {
        REQUIRE(found.naming == (found.count == 1 ? DD_NAMES_ONE : DD_NAMES_FAMILY));
        const dd_candidate *chosen = &found.items[dd_below(random, (uint32_t)found.count)];
        check_spelling(profile, chosen, options);
        proc = chosen->proc;
    }
    dd_candidates_free(&found);
    return proc;
}

/* Returns the number of calls. */
static uint64_t check_sites(const dd_procedure *p, const dd_site_calls *sites, size_t count,
                            dd_metric metric, uint64_t *cost)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < count; i++) {
        require_safe_text(dd_bytes_of(sites[i].name), false);
        REQUIRE(sites[i].cost.of[metric] <=
                (i > 0 ? sites[i - 1].cost : p->tally.total_at_most).of[metric]);
        calls += sites[i].calls;
        *cost += sites[i].cost.of[metric];
    }
    return calls;
}

static void check_other_end(const dd_profile *profile, uint32_t caller, const dd_site_calls *site,
                            const dd_options *options)
{
    dd_procedure callee;
    REQUIRE(dd_examine_procedure(profile, site->proc, DD_COST_WORDS, &callee, options) == DD_OK);
    size_t matches = 0;
    for (size_t i = 0; i < callee.caller_count; i++) {
        const dd_site_calls *back = &callee.callers[i];
        matches += back->site_id == site->site_id && back->proc == caller &&
                   back->calls == site->calls && back->at_least == site->at_least &&
                   memcmp(&back->cost, &site->cost, sizeof site->cost) == 0;
    }
    REQUIRE(matches == 1);
    dd_procedure_free(&callee);
}

static void check_procedure(const dd_profile *profile, uint32_t proc, dd_random *random,
                            const dd_options *options)
{
    const dd_metric m = (dd_metric)dd_below(random, DD_METRIC_COUNT);
    dd_procedure p;
    REQUIRE(dd_examine_procedure(profile, proc, m, &p, options) == DD_OK);
    uint64_t incoming = 0;
    uint64_t outgoing = 0;
    REQUIRE(check_sites(&p, p.callers, p.caller_count, m, &incoming) == p.tally.calls);
    REQUIRE(check_sites(&p, p.callees, p.callee_count, m, &outgoing) == p.tally.calls_made);
    REQUIRE(incoming >= p.tally.own.of[m] && p.tally.own.of[m] + outgoing >= p.tally.total.of[m]);
    if (p.callee_count > 0) {
        check_other_end(profile, proc, &p.callees[dd_below(random, (uint32_t)p.callee_count)],
                        options);
    }
    dd_procedure_free(&p);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    dd_random random = {seed_from(input)};
    meter m;
    start_meter(&m, 4 * size);
    dd_profile *profile = NULL;
    dd_tallies all = {0};
    if (dd_load(input, &profile, NULL, &m.options) == DD_OK) {
        REQUIRE(dd_tally_up(profile, false, &all, &m.options) == DD_OK);
        const dd_label *label = all.items[dd_below(&random, (uint32_t)all.count)].label;
        const uint32_t proc = check_name(profile, label, &random, &m.options);
        if (proc != 0) {
            check_procedure(profile, proc, &random, &m.options);
        }
    }
    dd_tallies_free(&all);
    dd_profile_free(profile);
    stop_meter(&m);
    return 0;
}
