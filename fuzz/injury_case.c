#include "injury_case.h"

#include <stdarg.h>
#include <stdio.h>

#include "hook_search.h"

enum {
    BYTE_TURNS = 8 /* The search for a whole byte costs as much as all else for one profile. */
};

size_t draw(injury_case *c, size_t bound)
{
    return dd_below(&c->random, (uint32_t)bound);
}

size_t draw_edge(injury_case *c, size_t bound)
{
    return draw(c, 4) == 0 ? draw(c, 2) * (bound - 1) : draw(c, bound);
}

record *draw_record(injury_case *c, bool (*suits)(const record *))
{
    record *chosen = NULL;
    size_t count = 0;
    for (record *r = c->truth.records; r < c->truth.end; r++) {
        chosen = suits(r) && draw(c, ++count) == 0 ? r : chosen;
    }
    return chosen;
}

size_t count_records(const record *first, const record *end, unsigned tag)
{
    size_t count = 0;
    for (const record *r = first; r < end; r++) {
        count += r->tag == tag;
    }
    return count;
}

bool is_call(const record *r)
{
    return r->csd != NULL;
}

/* The root is not counted. */
bool is_context(const record *r)
{
    return r->pd != NULL && r->parent != NULL;
}

bool is_confirmed_call(const record *r)
{
    return r->csd != NULL && confirms_itself(r->csd);
}

bool may_hold_record(const injury_case *c, const record *r)
{
    const uint8_t *rest = c->truth.bytes.data + r->start + 1;
    const size_t size = r->end - r->start - 1;
    return memchr(rest, TAG_CSD, size) != NULL || memchr(rest, TAG_PD, size) != NULL;
}

void examine(injury_case *c, const dd_profile *donor)
{
    REQUIRE(dd_validate(bytes_of(c->injured), &c->findings, NULL) == DD_INVALID);
    mend(c, donor);
}

void mend(injury_case *c, const dd_profile *donor)
{
    repair_outcome *o = &c->repair;
    o->status = dd_repair(bytes_of(c->injured), donor, sink_into(&o->out), &o->report, NULL, NULL);
    bool lossy = false;
    for (size_t i = 0; i < o->report.action_count; i++) {
        lossy |= o->report.actions[i].lossy;
    }
    REQUIRE(o->report.lossy == lossy);
}

void require_error(const injury_case *c, dd_code code, size_t offset)
{
    REQUIRE(c->findings.items->code == code);
    REQUIRE(c->findings.items->place.offset == offset);
    REQUIRE(dd_count_findings(&c->findings, DD_ERROR) == 1);
}

bool says(const injury_case *c, const char *format, ...)
{
    char text[sizeof c->findings.items->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return strstr(c->findings.items->message, text) != NULL;
}

dd_action action_with(const injury_case *c, const char *words)
{
    for (size_t i = 0; i < c->repair.report.action_count; i++) {
        if (strstr(c->repair.report.actions[i].text, words) != NULL) {
            return c->repair.report.actions[i];
        }
    }
    return (dd_action){0};
}

void require_due_bytes(const injury_case *c, dd_outcome outcome)
{
    const dd_repair_report *report = &c->repair.report;
    const ref_profile *p = &c->truth.model;
    uint64_t names = 0;
    for (const record *r = c->truth.statics; r < c->truth.end; r++) {
        names += r->ps != NULL && has_run(&c->truth, r);
    }
    REQUIRE(c->repair.status == DD_OK && dd_same_bytes(bytes_of(c->repair.out), bytes_of(c->due)));
    REQUIRE(report->outcome == outcome && report->lossy == (outcome != DD_RESTORED));
    REQUIRE(report->pds == p->pd_count && report->csds == p->csd_count);
    REQUIRE(report->names_kept == names && report->names_lost + report->inferred_count == 0);
    REQUIRE(report->call_seqs_kept == p->call_seqs && report->call_seqs_total == p->call_seqs);
    REQUIRE(report->missing_bytes == 0 && report->objection[0] == '\0');
}

void require_due(const injury_case *c, dd_outcome outcome, dd_code code, size_t offset)
{
    const dd_repair_report *report = &c->repair.report;
    require_due_bytes(c, outcome);
    REQUIRE(report->action_count == 1 && report->actions->count == 1);
    REQUIRE(report->actions->code == code);
    REQUIRE(report->actions->offset == offset);
}

size_t count_mending_flips(injury_case *c, const record *injured)
{
    size_t valid = 0;
    for (const record *r = c->truth.records; r < c->truth.end; r++) {
        const size_t start_size = r->tag == injured->tag ? 2 : r->css && injured->pd ? 3 : 0;
        const size_t end = r == injured ? r->end : r->start + start_size;
        for (size_t bit = 8 * r->start; bit < 8 * end && valid < 2; bit++) {
            c->injured.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
            valid += reference_check(c->injured.data, c->injured.size).valid;
            c->injured.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        }
    }
    return valid;
}

static void try_injury(injury_case *c, injury *const *list)
{
    size_t count = 0;
    while (list[count] != NULL) {
        count++;
    }
    append(&c->injured, c->truth.bytes);
    append(&c->due, c->truth.bytes);
    /* The search for one wrong byte would mend many injuries before salvage saw them. */
    allow_search(false);
    list[draw(c, count)](c);
    for (record *r = c->truth.records; r < c->truth.end; r++) {
        r->lost = r->at_edge = false;
    }
    free(c->injured.data);
    free(c->due.data);
    dd_findings_free(&c->findings);
    free_repair_outcome(&c->repair);
    *c = (injury_case){.recipe = c->recipe, .truth = c->truth};
}

void try_known_injuries(uint32_t number)
{
    injury *const flips[] = {flip_any_bit, NULL};
    injury *const islands[] = {leave_islands, NULL};
    injury *const bytes[] = {number % BYTE_TURNS == 1 ? change_any_byte : flip_any_bit, NULL};
    injury *const *const lists[] = {file_injuries, field_injuries, field_injuries, loss_injuries,
                                    loss_injuries, flips,          bytes,          islands};
    injury_case c = {0};
    const buffer healthy = numbered_profile(number, &c.recipe);
    c.truth = link_file(bytes_of(healthy));
    for (uint64_t i = 0; i < DD_COUNT_OF(lists); i++) {
        c.random = (dd_random){(i + 1) << 32 | number};
        allow_layout_search(lists[i] == file_injuries || i == number % DD_COUNT_OF(lists));
        try_injury(&c, lists[i]);
    }
    allow_layout_search(true);
    reference_release(&c.truth.model);
    free(healthy.data);
}
