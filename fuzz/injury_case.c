#include "injury_case.h"

#include <stdarg.h>
#include <stdio.h>

#include "hook_search.h"

enum {
    INJURIES_FOR_A_PROFILE = 4
};

static void list_records(linked_file *f)
{
    ref_profile *p = &f->model;
    size_t seen[TAG_PD + 1] = {0};
    for (size_t i = 0; i + 1 < p->starts.count; i++) {
        record *r = f->end++;
        r->start = (size_t)p->starts.items[i];
        r->end = (size_t)p->starts.items[i + 1];
        r->tag = f->bytes.data[r->start];
        const size_t nth = seen[r->tag]++;
        r->csd = r->tag == TAG_CSD ? &p->csds[nth] : NULL;
        r->pd = r->tag == TAG_PD ? &p->pds[nth] : NULL;
        r->ps = r->tag == TAG_PS ? &p->pss[nth] : NULL;
        r->css = r->tag == TAG_CSS ? &p->csss[nth] : NULL;
        r->id = r->csd ? r->csd->id : r->pd ? r->pd->id : r->ps ? r->ps->id : p->csss[nth].id;
        f->by_id[r->tag][r->id] = r;
        f->statics = f->statics == NULL && r->ps != NULL ? r : f->statics;
    }
}

static void adopt(record *parent, size_t slot, record *child)
{
    child->parent = parent;
    child->slot = slot;
}

static void link_record(const linked_file *f, record *r)
{
    if (r->csd != NULL) {
        r->target = f->by_id[TAG_PD][r->csd->callee];
    } else if (r->css != NULL) {
        r->target = f->by_id[TAG_PS][r->css->callee];
    } else if (r->pd != NULL) {
        r->target = f->by_id[TAG_PS][r->pd->ps];
        r->parent = r > f->records ? r - 1 : NULL;
    }
    for (size_t slot = 0; r->pd != NULL && slot < r->pd->slot_count; slot++) {
        for (size_t i = 0; i < r->pd->slots[slot].csds.count; i++) {
            adopt(r, slot, f->by_id[TAG_CSD][r->pd->slots[slot].csds.items[i]]);
        }
    }
    for (size_t slot = 0; r->ps != NULL && slot < r->ps->csss.count; slot++) {
        adopt(r, slot, f->by_id[TAG_CSS][r->ps->csss.items[slot]]);
    }
}

linked_file link_file(dd_bytes bytes)
{
    linked_file f = {.bytes = bytes};
    ref_profile *p = &f.model;
    REQUIRE(reference_decode(p, bytes.data, bytes.size));
    f.records = f.end = reference_allocate(p, p->starts.count, sizeof *f.records);
    for (size_t tag = TAG_CSS; tag <= TAG_PD; tag++) {
        f.by_id[tag] = reference_allocate(p, p->starts.count, sizeof(record *));
    }
    list_records(&f);
    for (record *r = f.records; r < f.end; r++) {
        link_record(&f, r);
    }
    f.flags = (size_t)(p->program.bytes - bytes.data) + p->program.size;
    f.sizes = f.flags + sizeof(uint64_t);
    f.totals = f.sizes + 4 * sizeof(uint64_t);
    return f;
}

void splice(buffer *file, size_t start, size_t end, dd_bytes bytes)
{
    const size_t size = file->size - (end - start) + bytes.size;
    uint8_t *data = malloc(size);
    REQUIRE(data != NULL);
    memcpy(data, file->data, start);
    memcpy(data + start, bytes.data, bytes.size);
    memcpy(data + start + bytes.size, file->data + end, file->size - end);
    free(file->data);
    *file = (buffer){data, size};
}

size_t skip_numbers(dd_bytes file, size_t offset, size_t count)
{
    for (; count > 0; offset++) {
        count -= file.data[offset] < 0x80;
    }
    return offset;
}

static size_t spell_number(uint8_t *into, uint64_t value)
{
    size_t size = 0;
    for (int shift = 56; shift > 0; shift -= 7) {
        if (value >> shift != 0) {
            into[size++] = (uint8_t)(value >> shift | 0x80);
        }
    }
    into[size] = value & 0x7f;
    return size + 1;
}

void set_number(buffer *file, size_t offset, size_t nth, uint64_t value)
{
    uint8_t number[9];
    const size_t start = skip_numbers(bytes_of(*file), offset, nth);
    splice(file, start, skip_numbers(bytes_of(*file), start, 1),
           (dd_bytes){number, spell_number(number, value)});
}

void set_counters(buffer *file, const record *call, const uint64_t *counters)
{
    static const uint64_t bits[COUNTERS] = {0x2, 0x4, 0x40, 0x80, 0x100, 0x8, 0x10, 0x20};
    uint8_t numbers[9 * (1 + COUNTERS)];
    uint64_t mask = 0;
    for (size_t i = 0; i < COUNTERS; i++) {
        mask |= counters[i] != 0 ? bits[i] : 0;
    }
    size_t size = spell_number(numbers, mask);
    for (size_t i = 0; i < COUNTERS; i++) {
        size += counters[i] != 0 ? spell_number(numbers + size, counters[i]) : 0;
    }
    splice(file, skip_numbers(bytes_of(*file), call->start, AT_MASK), call->end,
           (dd_bytes){numbers, size});
}

size_t draw(injury_case *c, size_t bound)
{
    return dd_below(&c->random, (uint32_t)bound);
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

void examine(injury_case *c, const dd_profile *donor)
{
    REQUIRE(dd_validate(bytes_of(c->injured), &c->findings, NULL) == DD_INVALID);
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

static bool is_like_another_call(const ref_profile *p, size_t nth)
{
    static const uint64_t link[COUNTERS] = {[EXITS] = 1};
    bool alike = memcmp(p->csds[nth].counters, link, sizeof link) == 0;
    for (size_t i = nth + 1; i < p->csd_count; i++) {
        alike |= memcmp(p->csds[nth].counters, p->csds[i].counters, sizeof link) == 0;
    }
    return alike;
}

/* Repair renumbers records, so a call must be known by its counters. More of them get quanta too,
 * and now and then nearly five seconds are unaccounted for. */
static buffer with_distinct_calls(injury_case *c, dd_bytes generated)
{
    linked_file f = link_file(generated);
    buffer file = {0};
    append(&file, generated);
    uint64_t quanta = draw(c, 8) == 0 ? 494 + draw(c, 8) : draw(c, 3);
    uint64_t call_seqs = 0;
    for (size_t i = f.model.csd_count; i-- > 0;) {
        uint64_t *n = f.model.csds[i].counters;
        n[QUANTA] = draw(c, 5) == 0 ? 1 + draw(c, 4) : 0;
        while (is_like_another_call(&f.model, i)) {
            const size_t more = 1 + draw(c, 20);
            n[EXITS] += more;
            n[CALL_SEQS] += n[CALL_SEQS] != 0 ? more : 0;
        }
        quanta += n[QUANTA];
        call_seqs += n[CALL_SEQS];
        set_counters(&file, &f.records[f.model.csds[i].place], n);
    }
    set_number(&file, f.totals, AT_CALL_SEQS, call_seqs);
    set_number(&file, f.totals, AT_USER_QUANTA, quanta);
    reference_release(&f.model);
    return file;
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
    injury *const *const lists[INJURIES_FOR_A_PROFILE] = {file_injuries, field_injuries,
                                                          field_injuries, loss_injuries};
    injury_case c = {.random = {number}, .recipe = {.program_seed = number, .run_seed = number}};
    c.recipe.procs = DD_FEWEST_PROCS + (uint32_t)draw(&c, 10);
    c.recipe.csds = 20 + (uint32_t)draw(&c, number % 8 == 0 ? 200 : 40);
    c.recipe.version = 8 + (uint32_t)draw(&c, 2);
    c.recipe.coverage = (dd_coverage)draw(&c, 3);
    buffer generated = {0};
    REQUIRE(dd_generate(&c.recipe, sink_into(&generated), NULL) == DD_OK);
    const buffer healthy = with_distinct_calls(&c, bytes_of(generated));
    c.truth = link_file(bytes_of(healthy));
    for (uint64_t i = 0; i < INJURIES_FOR_A_PROFILE; i++) {
        c.random = (dd_random){(i + 1) << 32 | number};
        try_injury(&c, lists[i]);
    }
    reference_release(&c.truth.model);
    free(healthy.data);
    free(generated.data);
}
