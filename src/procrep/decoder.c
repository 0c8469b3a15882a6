/* Decodes modules and labels. After a fault in a body, the size of its block says where the next
 * body starts. */
#include "procrep/decoder.h"

#include "data/label.h"

enum {
    ZERO_BLOCK = 32, /* No body has this many zeros in a row. */
};

static void check_spelling(void *context, const dd_span *span)
{
    const dd_procrep_decoder *d = context;
    const size_t end = span->place.offset + span->place.size;
    if (d->observer != NULL) {
        d->observer->see(d->observer->context, span);
    }
    dd_report_if_padded(d->log, d->input, span);
    if (span->encoding == DD_STRING && span->field != FIELD_STRING_TABLE &&
        dd_holds_nul(dd_slice(d->input, end - (size_t)span->value, end))) {
        dd_add_finding(d->log, DD_NUL_IN_STRING, span->place, "the %s holds a NUL byte",
                       dd_field_name(span->field));
    }
}

/* The long run of zeros around a fault, which is then its cause. It is empty if there is none. */
static dd_place zeros_around(const dd_procrep_decoder *d, size_t offset)
{
    size_t start = offset;
    while (offset - start < ZERO_BLOCK && d->input.data[start - 1] == 0) {
        start--;
    }
    const size_t zeros = dd_zeros_at(d->input, start, dd_min(d->input.size, offset + ZERO_BLOCK));
    return (dd_place){start, zeros >= ZERO_BLOCK ? zeros : 0};
}

static dd_finding *report_zeros(const dd_procrep_decoder *d, dd_place zeros)
{
    return dd_add_finding(d->log, DD_ZEROED_BYTES, zeros, "a run of zero bytes starts here");
}

static void report_fault(dd_procrep_decoder *d, const dd_body *body, bool at_top)
{
    dd_fault *fault = &d->fault;
    if (at_top && fault->code == DD_COUNT_TOO_LARGE && fault->value < (1 << 24)) {
        fault->code = DD_TRUNCATED; /* The count is plausible, so the file was cut. */
    }
    const dd_place zeros = zeros_around(d, fault->place.offset);
    dd_finding *finding = zeros.size > 0 ? report_zeros(d, zeros) : dd_add_fault(d->log, fault);
    if (body != NULL) {
        dd_name_finding(finding, dd_label_excerpt(&body->label).text);
    } else if (d->module != NULL && d->module->name.size > 0) {
        dd_introduce(finding, "module %s: ", dd_excerpt_of(d->module->name).text);
    }
}

/* Reads a body that starts at `start` and must end by `end`. Returns the offset at which it ends,
 * or 0 if it does not decode. */
static size_t read_body_within(dd_procrep_decoder *d, dd_body *body, size_t start, size_t end,
                               const dd_tracer *tracer)
{
    return dd_read_body(d, body,
                        dd_cursor_at(dd_slice(d->input, 0, end), start, &d->fault, tracer));
}

/* Returns whether the body decodes. If its block has the wrong size, so that nothing after it can
 * be found, the file's cursor fails too. */
static bool read_block_of(dd_procrep_decoder *d, dd_body *body)
{
    const size_t offset = body->block = dd_offset(&d->cursor);
    dd_read_block(&d->cursor);
    if (d->cursor.failed) {
        return false;
    }
    const size_t end = dd_offset(&d->cursor);
    size_t reached = read_body_within(d, body, offset + DD_BLOCK_SIZE_BYTES, end, &d->tracer);
    if (reached == end) {
        return true;
    }
    const dd_fault fault = d->fault;
    if (reached == 0 && fault.code == DD_COUNT_TOO_LARGE && !d->overran) {
        d->overran = true;
        reached = read_body_within(d, body, offset + DD_BLOCK_SIZE_BYTES, d->input.size, NULL);
    }
    if (reached == 0 && fault.code != DD_TRUNCATED) {
        d->fault = fault;
        report_fault(d, body, false);
    } else {
        dd_fail(&d->cursor, DD_BAD_BLOCK_SIZE, FIELD_BLOCK, offset, end - offset,
                reached > 0 ? reached - offset : 0);
        d->fault.place.size = DD_BLOCK_SIZE_BYTES;
    }
    return false;
}

static bool read_marker(dd_cursor *c)
{
    return dd_read_byte(c, FIELD_MARKER, 1, DD_BAD_TAG) == 1;
}

/* Reads a module's bodies. A fault right after a faulty body is not reported, because the same
 * damage, such as a hole, probably caused both. */
static void read_procs(dd_procrep_decoder *d, dd_module *module)
{
    dd_task *task = d->log->task;
    dd_procrep *m = &d->model;
    bool after_fault = false;
    while (read_marker(&d->cursor)) {
        dd_body body = {.offset = dd_offset(&d->cursor), .module = m->used.modules - 1};
        body.label = dd_read_label(&d->cursor);
        const bool labelled = !d->cursor.failed;
        const bool whole = read_block_of(d, &body);
        if (d->cursor.failed) {
            if (!after_fault) {
                report_fault(d, labelled ? &body : NULL, true);
            }
            return;
        }
        after_fault = !whole;
        if (whole) {
            const dd_run run = dd_take_run(task, &m->used.bodies, 1);
            m->bodies = dd_grow(task, m->bodies, m->used.bodies, sizeof *m->bodies);
            body.end = dd_offset(&d->cursor);
            m->bodies[run.first] = body;
            module->bodies.count++;
        }
        dd_tick(task, "reading", dd_offset(&d->cursor), d->input.size);
    }
    if (d->cursor.failed && !after_fault) {
        report_fault(d, NULL, true);
    }
    d->cursor.failed |=
        after_fault && dd_zeros_at(d->input, dd_offset(&d->cursor) - 1, d->input.size) > 2;
}

static void read_module(dd_procrep_decoder *d)
{
    dd_procrep *m = &d->model;
    dd_cursor *c = &d->cursor;
    const dd_run run = dd_take_run(d->log->task, &m->used.modules, 1);
    m->modules = dd_grow(d->log->task, m->modules, m->used.modules, sizeof *m->modules);
    dd_module *module = &m->modules[run.first];
    *module = (dd_module){.offset = dd_offset(c), .bodies.first = m->used.bodies};
    d->module = module;
    module->name = dd_read_string(c, FIELD_MODULE);
    module->strings = dd_read_string(c, FIELD_STRING_TABLE);
    const size_t flaw = dd_flaw_in_strings(module->strings);
    if (!c->failed && flaw != SIZE_MAX) {
        const size_t offset = dd_offset(c) - module->strings.size + flaw;
        dd_fail(c, DD_BAD_STRING_TABLE, FIELD_STRING_TABLE, offset, 0, 0);
        d->fault.place.size = dd_min(d->fault.place.size, 1);
    }
    if (m->dialect == DD_6) {
        dd_read_tables(d, module);
    }
    if (c->failed) {
        report_fault(d, NULL, true);
    } else {
        read_procs(d, module);
    }
    module->end = dd_offset(c);
}

static void report_rest(const dd_procrep_decoder *d)
{
    const size_t end = dd_offset(&d->cursor);
    const dd_bytes rest = dd_after(d->input, end);
    const dd_place zeros = zeros_around(d, end);
    if (dd_has_prefix(rest, DD_ANY_MAGIC)) {
        dd_add_finding(d->log, DD_JOINED_FILES, (dd_place){end, strlen(DD_ANY_MAGIC) - 1},
                       "two files were joined: a second one starts here and has %zu bytes",
                       rest.size);
    } else if (zeros.size > 0) {
        report_zeros(d, zeros);
    } else {
        dd_add_finding(d->log, DD_DATA_AFTER_END, (dd_place){end - 1, 1},
                       "the list of modules ends here, but the file has %zu more byte%s", rest.size,
                       dd_plural(rest.size));
    }
}

dd_procrep dd_decode_procrep(dd_finding_log *log, dd_bytes input, dd_dialect dialect,
                             const dd_tracer *observer)
{
    dd_procrep_decoder d = {.log = log,
                            .input = input,
                            .model.dialect = dialect,
                            .observer = observer,
                            .type_dialects = UINT8_MAX};
    d.tracer = (dd_tracer){check_spelling, &d};
    d.cursor = dd_cursor_at(input, DD_PROCREP_START, &d.fault, &d.tracer);
    while (read_marker(&d.cursor)) {
        read_module(&d);
        if (d.cursor.failed) {
            return d.model;
        }
    }
    d.module = NULL;
    if (d.cursor.failed) {
        report_fault(&d, NULL, true);
    } else if (dd_left(&d.cursor) > 0) {
        report_rest(&d);
    }
    return d.model;
}
