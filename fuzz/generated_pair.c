#include "generated_pair.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/random.h"
#include "reference/model.h"

/* One coverage count, and its replacement. */
typedef struct {
    dd_kind kind;
    uint64_t id;
    size_t nth;
    uint64_t old;
    uint64_t new;
    dd_header header;
    buffer out;
} change;

static bool copy_header(void *context, const dd_header *header, dd_padding padding)
{
    change *c = context;
    c->header = *header;
    return dd_encode_header(header, padding, sink_into(&c->out), NULL) == DD_OK;
}

static bool copy_record(void *context, const dd_record *record, dd_padding padding)
{
    change *c = context;
    dd_record copy = *record;
    buffer list = {0};
    if (record->kind == DD_PD && c->kind == DD_PD && record->id == c->id) {
        append(&list,
               (dd_bytes){(const uint8_t *)copy.pd.counts, copy.pd.point_count * sizeof(uint64_t)});
        uint64_t *counts = (void *)list.data;
        counts[c->nth] = c->new;
        copy.pd.counts = counts;
    } else if (record->kind == DD_PS && c->kind == DD_PS && record->id == c->id) {
        append(&list,
               (dd_bytes){(const uint8_t *)copy.ps.points, copy.ps.point_count * sizeof(dd_point)});
        dd_point *points = (void *)list.data;
        points[c->nth].count = c->new;
        copy.ps.points = points;
    }
    const dd_status status = dd_encode_record(&c->header, &copy, padding, sink_into(&c->out), NULL);
    free(list.data);
    return status == DD_OK;
}

static const ref_ps *ps_with_id(const ref_profile *p, uint64_t id)
{
    const ref_ps *ps = p->pss;
    while (ps->id != id) {
        ps++;
    }
    return ps;
}

static dd_bytes text_of(ref_string string)
{
    return (dd_bytes){string.bytes, string.size};
}

/* A closure that leads to a compiler-made procedure exempts all the contexts below it. The runtime
 * numbers PDs in file order. */
static bool has_closure_of_unify(const ref_profile *p)
{
    bool *is_closure = calloc(p->csd_count + 1, sizeof *is_closure);
    REQUIRE(is_closure != NULL);
    for (const ref_pd *pd = p->pds; pd < p->pds + p->pd_count; pd++) {
        for (size_t slot = 0; slot < pd->slot_count; slot++) {
            for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
                is_closure[pd->slots[slot].csds.items[i]] =
                    pd->slots[slot].kind == CALL_HIGHER_ORDER;
            }
        }
    }
    bool any = false;
    for (size_t i = 0; i < p->csd_count; i++) {
        any |= is_closure[p->csds[i].id] &&
               ps_with_id(p, p->pds[p->csds[i].callee - 1].ps)->label.kind == LABEL_COMPILER_MADE;
    }
    free(is_closure);
    return any;
}

/* Whether a point counts the starts of an ordinary call, or of a conjunction that begins with one.
 * A catch is none, since its call_seqs does not confirm its ports. */
static bool repeats_calls(const ref_profile *p, const ref_ps *ps, const ref_point *point)
{
    bool repeats = false;
    for (const ref_css *css = p->csss; css < p->csss + p->css_count; css++) {
        dd_bytes path = text_of(css->goal_path);
        const dd_bytes start = text_of(point->goal_path);
        const bool is_own = ps->csss.count > 0 && css->id - ps->csss.items[0] < ps->csss.count;
        if (is_own && css->kind == CALL_NORMAL && path.size >= start.size &&
            dd_same_bytes(dd_slice(path, 0, start.size), start)) {
            path = dd_after(path, start.size);
            repeats |= (path.size == 0 || dd_is_text(path, "c1;")) &&
                       !dd_is_text(text_of(ps_with_id(p, css->callee)->label.module), "exception");
        }
    }
    return repeats && point->type == 1 && !has_closure_of_unify(p);
}

/* Returns the finding about flow, or one with an empty message. There may be no other. */
static dd_finding flow_finding(dd_bytes data, dd_bytes procrep)
{
    meter m;
    start_meter(&m, data.size + procrep.size);
    dd_profile *profile = NULL;
    dd_flow flow;
    dd_findings findings;
    REQUIRE(dd_load_pair(data, procrep, &profile, &flow, &findings, &m.options) == DD_OK);
    REQUIRE(flow.exemption == NULL &&
            flow.checked + flow.skipped == dd_profile_header(profile)->sizes[DD_PD]);
    dd_finding found = {0};
    for (const dd_finding *f = findings.items; f < findings.items + findings.count; f++) {
        REQUIRE(f->code == DD_STATIC_COVERAGE || (f->code == DD_FLOW_MISMATCH && found.id == 0));
        found = f->code == DD_FLOW_MISMATCH ? *f : found;
    }
    require_sound_findings(&findings, DD_OK, data.size);
    dd_profile_free(profile);
    stop_meter(&m);
    return found;
}

static void check_change(dd_bytes data, dd_bytes procrep, change c, bool is_pinned)
{
    REQUIRE(dd_decode(data, &(dd_visitor){copy_header, copy_record, &c}, NULL) == DD_OK);
    const dd_finding found = flow_finding(bytes_of(c.out), procrep);
    const char *blame = strstr(found.message, "one change makes them add up: ");
    REQUIRE(found.id == 0 || (found.kind == c.kind && found.id == c.id));
    REQUIRE(blame != NULL || !is_pinned);
    if (blame != NULL) {
        char expected[160];
        snprintf(expected, sizeof expected,
                 "coverage count %zu (at 0x%zx) should be %" PRIu64 ", not %" PRIu64, c.nth,
                 found.place.offset, c.old, c.new);
        REQUIRE(strcmp(strchr(blame, ':') + 2, expected) == 0);
        REQUIRE(memcmp(data.data, c.out.data, found.place.offset) == 0 &&
                memcmp(data.data, c.out.data, found.place.offset + found.place.size) != 0);
    }
    free(c.out.data);
}

static void change_a_count(dd_bytes data, dd_bytes procrep, dd_random *random)
{
    ref_profile p = {0};
    REQUIRE(reference_decode(&p, data.data, data.size));
    const ref_pd *pd = &p.pds[dd_below(random, (uint32_t)p.pd_count)];
    const ref_ps *ps = ps_with_id(&p, pd->ps);
    if (ps->point_count > 0) {
        const bool is_static = p.coverage == COVERAGE_STATIC;
        change c = {.kind = is_static ? DD_PS : DD_PD,
                    .id = is_static ? ps->id : pd->id,
                    .nth = dd_below(random, (uint32_t)ps->point_count)};
        c.old = is_static ? ps->points[c.nth].count : pd->coverage_counts.items[c.nth];
        c.new = c.old ^ UINT64_C(1) << dd_below(random, 10);
        check_change(data, procrep, c, repeats_calls(&p, ps, &ps->points[c.nth]));
    }
    reference_release(&p);
}

/* Returns a byte of the profile that the procrep repeats, for a procedure that has a body: one of
 * its label's names, or the line of one of its calls. */
static size_t repeated_byte(const ref_profile *p, dd_bytes data, dd_random *random)
{
    const ref_ps *ps = &p->pss[dd_below(random, (uint32_t)p->ps_count)];
    if (!dd_has_prefix(text_of(ps->label.module), DD_GENERATED_MODULE)) {
        return 0;
    }
    const ref_string names[] = {ps->label.module, ps->label.def_module};
    const ref_string name = names[dd_below(random, 2)];
    const bool in_call = ps->csss.count > 0 && dd_chance(random, 50);
    for (size_t i = 0; in_call && i < p->css_count; i++) {
        if (p->csss[i].id == ps->csss.items[0] && p->csss[i].goal_path.size > 0) {
            return (size_t)(p->csss[i].goal_path.bytes - data.data) - 2;
        }
    }
    return (size_t)(name.bytes - data.data);
}

static dd_status verdict_on_pair(dd_bytes data, dd_bytes procrep, dd_findings *findings)
{
    dd_profile *profile = NULL;
    REQUIRE(dd_load(data, &profile, NULL, NULL) == DD_OK);
    const dd_status status = dd_validate_pair(procrep, profile, &(dd_pairing){0}, findings, NULL);
    dd_profile_free(profile);
    return status;
}

static void change_the_build(dd_bytes data, dd_bytes procrep, dd_random *random)
{
    ref_profile p = {0};
    REQUIRE(reference_decode(&p, data.data, data.size));
    const size_t at = repeated_byte(&p, data, random);
    if (at != 0) {
        buffer other = {0};
        dd_findings findings;
        append(&other, data);
        other.data[at] ^= 1;
        REQUIRE(verdict_on_pair(bytes_of(other), procrep, &findings) == DD_INVALID);
        REQUIRE(findings.count == 1 && findings.items->code == DD_ANOTHER_BUILD);
        dd_findings_free(&findings);
        free(other.data);
    }
    reference_release(&p);
}

void check_generated_pair(uint64_t seed)
{
    dd_random random = {seed};
    dd_recipe recipe = {.program_seed = seed, .run_seed = seed};
    recipe.procs = DD_FEWEST_PROCS + dd_below(&random, 10);
    recipe.csds = dd_below(&random, 60);
    recipe.version = 8 + dd_below(&random, 2);
    recipe.coverage = (dd_coverage)dd_below(&random, DD_COVERAGE_BY_PD + 1);
    recipe.procrep = DD_PROCREP_5B + dd_below(&random, 3);
    buffer data = {0};
    buffer procrep = {0};
    dd_findings findings;
    REQUIRE(dd_generate(&recipe, sink_into(&data), NULL) == DD_OK);
    REQUIRE(dd_generate_procrep(&recipe, sink_into(&procrep), NULL) == DD_OK);
    const reference_verdict verdict = reference_check(data.data, data.size);
    REQUIRE(verdict.valid && verdict.records[DD_CSD] == recipe.csds);
    REQUIRE(verdict_on_pair(bytes_of(data), bytes_of(procrep), &findings) == DD_OK);
    REQUIRE(findings.count == 0 && flow_finding(bytes_of(data), bytes_of(procrep)).id == 0);
    (dd_chance(&random, 70) ? change_a_count : change_the_build)(bytes_of(data), bytes_of(procrep),
                                                                 &random);
    dd_findings_free(&findings);
    free(data.data);
    free(procrep.data);
}
