#include "oracles/generated_pair.h"

#include <stdio.h>

#include "base/random.h"
#include "data/format.h"
#include "generators/editable_file.h"
#include "oracles/flow.h"

typedef struct {
    dd_random random;
    buffer data, procrep;
    editable_file run;
    ref_profile read; /* Of the procrep. */
    body *bodies;     /* By PS. */
    dd_pairing pairing;
} pair;

static goal *goal_at(const body *b, ref_string path)
{
    char plain[sizeof b->goals->path] = "";
    for (size_t i = 0, size = 0; i < path.size; i++) {
        plain[size++] = (char)(i > 0 && path.bytes[i - 1] == '-' ? '|' : path.bytes[i]);
    }
    goal *g = b->goals;
    while (!ref_is(g->path, plain)) {
        REQUIRE(++g < b->goals->end);
    }
    return g;
}

static void connect_goals(pair *p, body *b, const ref_ps *ps)
{
    b->goals = reference_allocate(&p->read, b->read.goal_count, sizeof *b->goals);
    for (size_t i = 0; i < b->read.goal_count; i++) {
        goal *g = &b->goals[i];
        *g = (goal){&b->read.goals[i], .end = g + 1};
        goal *outer = &b->goals[g->read->parent];
        const size_t tag = outer->read->tag;
        if (i > 0) {
            char *step = stpcpy(g->path, outer->path);
            *step++ = " cds ~q?te"[tag == IF_THEN_ELSE ? SCOPE + 1 + outer->parts : tag];
            outer->parts++;
            step += tag <= SWITCH ? sprintf(step, "%zu", outer->parts) : 0;
            stpcpy(step, tag == SWITCH ? "-|;" : outer->read->flag == 1 ? "!;" : ";");
        }
        for (; g != b->goals; g = &b->goals[g->read->parent]) {
            b->goals[g->read->parent].end = g->end;
        }
    }
    for (size_t i = 0; i < ps->csss.count; i++, p->pairing.sites++) {
        goal_at(b, p->run.by_id[TAG_CSS][ps->csss.items[i]]->css->goal_path)->slot = i + 1;
    }
    for (size_t i = 0; i < ps->point_count; i++, p->pairing.points++) {
        goal_at(b, ps->points[i].goal_path)->points[ps->points[i].type] = i + 1;
    }
}

/* The bodies are those of the last procedures, in order. */
static void read_bodies(pair *p, const dd_recipe *recipe)
{
    const ref_procrep read =
        ref_check_procrep(&p->read, (ref_string){p->procrep.data, p->procrep.size});
    REQUIRE(read.valid && p->read.noted_count == 0);
    REQUIRE(read.dialect == DIALECT_5B + recipe->procrep - DD_PROCREP_5B);
    for (size_t i = 0; i < read.module_count; i++) {
        REQUIRE(dd_has_prefix(text_of(read.modules[i].name), DD_GENERATED_MODULE));
    }
    REQUIRE(read.body_count > 0 && read.body_count < recipe->procs);
    p->bodies = reference_allocate(&p->read, recipe->procs + 1, sizeof *p->bodies);
    for (size_t i = 0; i < read.body_count; i++) {
        const ref_ps *ps = &p->run.model.pss[recipe->procs - read.body_count + p->pairing.bodies++];
        p->bodies[ps->id].read = read.bodies[i];
        connect_goals(p, &p->bodies[ps->id], ps);
    }
}

/* Adds to one byte of the profile. If the profile stays valid, that must draw one finding at
 * `offset` about this body, or none if that is NULL. */
static void check_match(pair *p, const uint8_t *at, int change, const body *b, size_t offset)
{
    uint8_t *byte = p->data.data + (at - p->data.data);
    dd_profile *profile = NULL;
    dd_pairing pairing;
    dd_findings findings;
    *byte = (uint8_t)(*byte + change);
    if (dd_load(bytes_of(p->data), &profile, NULL, NULL) == DD_OK) {
        const dd_status status =
            dd_validate_pair(bytes_of(p->procrep), profile, &pairing, &findings, NULL);
        const dd_finding *f = findings.items;
        REQUIRE(findings.count == (b != NULL) &&
                pairing.bodies + findings.count == p->pairing.bodies);
        REQUIRE(b != NULL ||
                (pairing.sites == p->pairing.sites && pairing.points == p->pairing.points));
        REQUIRE(b == NULL || (f->code == DD_ANOTHER_BUILD && f->place.offset == offset &&
                              f->place.size == 1 && names_body(f, b)));
        require_sound_findings(&findings, status, p->procrep.size);
    }
    *byte = (uint8_t)(*byte - change);
    dd_profile_free(profile);
}

/* Moves a step to just past the last part of its goal, or gives a switch fewer functors. */
static void change_path(pair *p, const body *b, ref_string path)
{
    const size_t i = dd_below(&p->random, (uint32_t)path.size);
    const uint8_t *at = path.bytes + i;
    if (path.size > 0 && *at >= '1' && *at <= '9') {
        const bool is_functors = at[-1] == '-';
        const goal *g = goal_at(b, (ref_string){path.bytes, i - (is_functors ? 3 : 1)});
        const int change = '0' + (int)g->parts + (is_functors ? -1 : 1) - *at;
        check_match(p, at, change, b, g->read->offset);
    }
}

static void change_the_build(pair *p, const ref_ps *ps)
{
    const body *b = &p->bodies[ps->id];
    check_match(p, ps->label.def_module.bytes, 1, b, b->read.offset);
    if (ps->point_count > 0) {
        change_path(p, b, ps->points[dd_below(&p->random, (uint32_t)ps->point_count)].goal_path);
    }
    if (ps->csss.count > 0) {
        const uint64_t id = ps->csss.items[dd_below(&p->random, (uint32_t)ps->csss.count)];
        const ref_string path = p->run.by_id[TAG_CSS][id]->css->goal_path;
        const ref_goal *g = goal_at(b, path)->read;
        check_match(p, path.bytes - 2, g->line % 2 == 0 ? 1 : -1, b, g->offset);
        change_path(p, b, path);
    }
}

/* Changes some coverage counts and port counts. A call may lose its call_seqs, unless that would
 * look like deep tail recursion. */
static buffer with_other_counts(pair *p, uint32_t percent)
{
    const ref_profile *model = &p->run.model;
    const ref_field *f = model->fields + model->field_count;
    uint64_t call_seqs = model->call_seqs;
    buffer out = {0};
    append(&out, bytes_of(p->data));
    for (const record *r = p->run.end; r-- != p->run.records;) {
        for (; f[-1].place.offset >= r->start; f--) {
            const uint64_t old = f[-1].value;
            const uint64_t counts[] = {old + 1, old + 2, old / 2, old - (old > 0)};
            if (ref_is(f[-1].name, "coverage count") && dd_chance(&p->random, percent)) {
                set_number(&out, f[-1].place.offset, 0,
                           counts[dd_below(&p->random, DD_COUNT_OF(counts))]);
            }
        }
        if (r->csd != NULL && ref_ports_match(r->csd) && dd_chance(&p->random, percent)) {
            ref_csd csd = *r->csd;
            const uint32_t port = dd_below(&p->random, ref_port_sum(&csd) > 1 ? 3 : 2);
            const bool is_confirmed = r->target == r->parent || dd_chance(&p->random, 40);
            csd.counters[port] += dd_chance(&p->random, 80);
            csd.counters[CALL_SEQS] = is_confirmed ? (uint64_t)ref_port_sum(&csd) : 0;
            call_seqs += csd.counters[CALL_SEQS] - r->csd->counters[CALL_SEQS];
            set_counters(&out, r, csd.counters);
        }
    }
    set_number(&out, p->run.totals, AT_CALL_SEQS, call_seqs);
    return out;
}

void check_generated_pair(uint64_t seed)
{
    pair p = {.random = {seed}};
    dd_recipe recipe = {.program_seed = seed, .run_seed = seed};
    recipe.procs = DD_FEWEST_PROCS + dd_below(&p.random, 10);
    recipe.csds = dd_below(&p.random, 60);
    recipe.version = DD_OLDEST_FORMAT + dd_below(&p.random, DD_VERSION_COUNT);
    recipe.coverage = (dd_coverage)dd_below(&p.random, DD_COVERAGE_BY_PD + 1);
    recipe.procrep = DD_PROCREP_5B + dd_below(&p.random, 3);
    const dd_recipe other_run = {seed, .procs = recipe.procs, .version = 9,
                                 .procrep = recipe.procrep};
    REQUIRE(dd_generate(&recipe, sink_into(&p.data), NULL) == DD_OK);
    REQUIRE(dd_generate_procrep(&other_run, sink_into(&p.procrep), NULL) == DD_OK);
    p.run = make_editable(bytes_of(p.data));
    const ref_profile *run = &p.run.model;
    REQUIRE(run->version == recipe.version && run->coverage == recipe.coverage);
    REQUIRE(run->csd_count == recipe.csds && run->ps_count == recipe.procs);
    read_bodies(&p, &recipe);
    REQUIRE(check_flow(bytes_of(p.data), bytes_of(p.procrep), p.bodies) == 0);
    check_match(&p, p.data.data, 0, NULL, 0);
    change_the_build(&p,
                     &run->pss[recipe.procs - 1 - dd_below(&p.random, (uint32_t)p.pairing.bodies)]);
    for (uint32_t percent = 4; percent < 20; percent *= 4) {
        const buffer other = with_other_counts(&p, percent);
        check_flow(bytes_of(other), bytes_of(p.procrep), p.bodies);
        free(other.data);
    }
    reference_release(&p.run.model);
    reference_release(&p.read);
    free(p.data.data);
    free(p.procrep.data);
}
