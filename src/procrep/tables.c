/* Checks the oisu table and the type table of version 6, which the model keeps as bytes. */
#include "data/label.h"
#include "procrep/decoder.h"

/* A type starts with a selector byte, which indexes its dialect's string. The character there says
 * what follows: 0 to 3 a name and that many types, N a name and a list, - nothing, L a list, F a
 * function's list, R a list and a result, # a number. */
static const char *const type_dialects[] = {
    "0123N-----LLF#--------", /* 6c */
    "0123N----LLR#",          /* 6a */
    "0123N----LLF#",          /* 6b */
};

/* Reads a number. No number in a procrep may have more than 31 bits. */
static uint64_t read_small_number(dd_cursor *c, dd_field field)
{
    const size_t offset = dd_offset(c);
    const uint64_t value = dd_read_number(c, field);
    return value <= INT32_MAX ? value
                              : dd_fail(c, DD_NUMBER_TOO_LARGE, field, offset, value, INT32_MAX);
}

static void read_type(const dd_procrep_decoder *d, dd_cursor *c, char shape, uint64_t index)
{
    size_t refs = shape >= '0' && shape <= '3' ? (size_t)(shape - '0') : 0;
    if (strchr("0123N", shape) != NULL) {
        dd_read_string_ref(d, c);
    }
    if (strchr("NLFR", shape) != NULL) {
        refs = dd_read_count(c, FIELD_LIST, 1) + (shape == 'R');
    }
    if (shape == '#') {
        read_small_number(c, FIELD_VARIABLE);
    }
    for (size_t i = 0; i < refs && !c->failed; i++) {
        dd_read_type_ref(c, index);
    }
}

static dd_cursor cursor_within(const dd_procrep_decoder *d, dd_bytes block, dd_fault *fault)
{
    const size_t start = (size_t)(block.data - d->input.data);
    return dd_cursor_at(dd_slice(d->input, 0, start + block.size), start, fault, NULL);
}

typedef struct {
    bool fits;
    size_t reached;  /* The offset at which the table stopped fitting the dialect. */
    size_t function; /* The offset of a type that mdprof misreads, or 0. */
    const char *shapes;
} fit;

static fit try_dialect(const dd_procrep_decoder *d, dd_kept_table types, const char *shapes,
                       const dd_tracer *tracer)
{
    dd_fault fault;
    dd_cursor c = cursor_within(d, types.bytes, &fault);
    c.tracer = tracer;
    size_t function = 0;
    for (uint64_t i = 0; i < types.count && !c.failed; i++) {
        const size_t offset = dd_offset(&c);
        const char shape =
            shapes[dd_read_byte(&c, FIELD_TAG, (uint8_t)(strlen(shapes) - 1), DD_BAD_KIND)];
        function = shape == 'F' ? offset : function;
        read_type(d, &c, shape, i);
    }
    return (fit){!c.failed && dd_left(&c) == 0, c.failed ? fault.place.offset : dd_offset(&c),
                 function, shapes};
}

static void check_types(dd_procrep_decoder *d, dd_kept_table types)
{
    uint8_t fitting = 0;
    fit best = {0};
    for (size_t i = 0; i < DD_COUNT_OF(type_dialects); i++) {
        const fit f =
            d->type_dialects >> i & 1 ? try_dialect(d, types, type_dialects[i], NULL) : (fit){0};
        fitting |= (uint8_t)(f.fits << i);
        best = !best.fits && (f.fits || f.reached > best.reached) ? f : best;
    }
    if (d->observer != NULL) {
        try_dialect(d, types, best.shapes, d->observer);
    }
    if (!best.fits) {
        dd_add_finding(d->log, DD_BAD_TYPE_TABLE,
                       (dd_place){best.reached, best.reached < d->input.size},
                       "module %s: the type table fits no dialect beyond this byte",
                       dd_excerpt_of(d->module->name).text);
        return;
    }
    d->type_dialects = fitting;
    if (best.function != 0) {
        dd_add_finding(d->log, DD_UNREADABLE_TABLE, (dd_place){best.function, 1},
                       "module %s: a function type is healthy, but mdprof misreads it",
                       dd_excerpt_of(d->module->name).text);
    }
}

static void check_oisu(const dd_procrep_decoder *d, dd_kept_table oisu)
{
    dd_fault fault;
    dd_cursor c = cursor_within(d, oisu.bytes, &fault);
    const size_t start = dd_offset(&c);
    for (uint64_t i = 0; i < oisu.count && !c.failed; i++) {
        dd_read_string(&c, FIELD_TYPE_NAME);
        for (size_t list = 0; list < 3; list++) {
            for (size_t left = dd_read_count(&c, FIELD_LIST, 1); left > 0 && !c.failed; left--) {
                dd_read_label(&c);
            }
        }
    }
    if (c.failed || dd_left(&c) > 0) {
        dd_add_finding(
            d->log, DD_UNREADABLE_TABLE, (dd_place){start, oisu.bytes.size},
            "module %s: the oisu table does not decode; the compiler garbles one with a name "
            "that is not ASCII",
            dd_excerpt_of(d->module->name).text);
    }
}

static dd_kept_table read_table(dd_cursor *c)
{
    dd_kept_table table = {.count = read_small_number(c, FIELD_LIST)};
    table.bytes = table.count > 0 ? dd_read_block(c) : table.bytes;
    return table;
}

void dd_read_tables(dd_procrep_decoder *d, dd_module *module)
{
    module->oisu = read_table(&d->cursor);
    module->types = read_table(&d->cursor);
    if (module->oisu.count > 0 && !d->cursor.failed) {
        check_oisu(d, module->oisu);
    }
    if (module->types.count > 0 && !d->cursor.failed) {
        check_types(d, module->types);
    }
}
