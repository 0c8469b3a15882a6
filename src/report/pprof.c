/* The protocol buffer that pprof reads, whose schema is profile.proto in github.com/google/pprof.
 *
 * Fields may come in any order, so each string, function and location is written when a sample
 * first needs it. A location is a function's first line, under the function's id, or a CSS, under
 * an id above those. */
#include "deepdata/caveats.h"
#include "deepdata/report.h"
#include "report/stacks.h"

/* The fields of a Profile. Those of the messages within it count from 1 in the order written. */
enum {
    SAMPLE_TYPE = 1,
    SAMPLE = 2,
    MAPPING = 3,
    LOCATION = 4,
    FUNCTION = 5,
    STRING_TABLE = 6,
    COMMENT = 13,
    DEFAULT_SAMPLE_TYPE = 14,
};

enum {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
    ONLY_MAPPING = 1,
    NANOSECONDS_A_SECOND = 1000000000,
};

typedef struct {
    const dd_profile *profile;
    const char *const *names;
    bool has_clock; /* Quanta can be given as nanoseconds. */
    dd_output out;
    dd_output message; /* A field of the Profile, until its size is known. */
    dd_output inner;   /* Likewise, a field of `message`. */
    uint64_t strings;
    bool *written; /* By location. */
} exporter;

static void append_varint(dd_output *out, uint64_t value)
{
    uint8_t *at = dd_reserve(out, DD_LONGEST_NUMBER);
    for (; value >= 0x80; value >>= 7) {
        *at++ = (uint8_t)(value | 0x80);
    }
    *at++ = (uint8_t)value;
    dd_commit(out, at);
}

static void append_number(dd_output *out, uint64_t field, uint64_t value)
{
    append_varint(out, field << 3 | WIRE_NUMBER);
    append_varint(out, value);
}

static void append_bytes(dd_output *out, uint64_t field, dd_bytes bytes)
{
    append_varint(out, field << 3 | WIRE_BYTES);
    append_varint(out, bytes.size);
    dd_append(out, bytes);
}

/* Appends `contents` as a field, and empties it for its next use. */
static void move_into(dd_output *out, uint64_t field, dd_output *contents)
{
    append_bytes(out, field, dd_gathered(contents));
    contents->size = 0;
}

/* Appends fields 1, 2 and so on. One that is 0 is left out, which means the same. */
static void append_numbers(dd_output *out, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] != 0) {
            append_number(out, i + 1, values[i]);
        }
    }
}

static void add_message(exporter *e, uint64_t field, const uint64_t *values, size_t count)
{
    append_numbers(&e->message, values, count);
    move_into(&e->out, field, &e->message);
}

static uint64_t add_string(exporter *e, dd_bytes text)
{
    append_bytes(&e->out, STRING_TABLE, text);
    return e->strings++;
}

static uint64_t add_text(exporter *e, const char *text)
{
    return add_string(e, dd_bytes_of(text));
}

/* pprof takes "list.map/3-0" for a Go package's path and draws it as "3-0", unless something that
 * no path holds comes first. A space does that, and a search for the name still finds it. With no
 * system name, pprof does not try to demangle it either. */
static void add_function(exporter *e, uint64_t id, uint32_t function, dd_bytes file, uint64_t line)
{
    dd_append_text(&e->inner, " %s", dd_name_function(e->profile, e->names, function).text);
    const uint64_t name = add_string(e, dd_gathered(&e->inner));
    e->inner.size = 0;
    const uint64_t system_name = 0;
    const uint64_t fields[] = {id, name, system_name, add_text(e, dd_name_from(file).text), line};
    add_message(e, FUNCTION, fields, DD_COUNT_OF(fields));
}

static void add_location(exporter *e, uint64_t id, uint64_t function_id, uint64_t line)
{
    const uint64_t fields[] = {id, ONLY_MAPPING};
    const uint64_t line_fields[] = {function_id, line};
    const uint64_t line_field = 4;
    append_numbers(&e->message, fields, DD_COUNT_OF(fields));
    append_numbers(&e->inner, line_fields, DD_COUNT_OF(line_fields));
    move_into(&e->message, line_field, &e->inner);
    move_into(&e->out, LOCATION, &e->message);
    e->written[id] = true;
}

static uint64_t location_of(const exporter *e, dd_frame frame)
{
    return frame.site != 0 ? (uint64_t)dd_last_function(e->profile) + frame.site : frame.function;
}

/* A file belongs to a function, so code inlined from another file gets a function of the same name.
 */
static void add_frame(exporter *e, dd_frame frame)
{
    const dd_ps_row *ps = dd_source_of(e->profile, frame.function);
    if (!e->written[frame.function]) {
        add_function(e, frame.function, frame.function, ps->file, ps->line);
        add_location(e, frame.function, frame.function, ps->line);
    }
    if (frame.site != 0) {
        const uint64_t id = location_of(e, frame);
        const dd_css *css = &e->profile->css[frame.site];
        const bool inlined = !dd_same_bytes(dd_file_of(ps, css), ps->file);
        if (inlined) {
            add_function(e, id, frame.function, css->file, 0);
        }
        add_location(e, id, inlined ? id : frame.function, css->line);
    }
}

/* Nanoseconds need a tick that is no shorter than one, and a whole that fits in 63 bits. */
static bool has_clock(const dd_header *header, uint64_t quanta)
{
    const uint64_t ticks = header->ticks_per_second;
    return ticks > 0 && ticks <= NANOSECONDS_A_SECOND &&
           quanta * DD_TICKS_A_QUANTUM / ticks < INT64_MAX / 2 / NANOSECONDS_A_SECOND;
}

static uint64_t nanoseconds(const dd_header *header, uint64_t quanta)
{
    const uint64_t rate = header->ticks_per_second;
    const uint64_t ticks = quanta * DD_TICKS_A_QUANTUM;
    return ticks / rate * NANOSECONDS_A_SECOND +
           (ticks % rate * NANOSECONDS_A_SECOND + rate / 2) / rate;
}

static bool is_time(const exporter *e, dd_metric metric)
{
    return metric == DD_COST_QUANTA && e->has_clock;
}

static void add_sample(void *context, dd_stack stack)
{
    exporter *e = context;
    for (uint32_t i = 0; i < stack.count; i++) {
        if (!e->written[location_of(e, stack.frames[i])]) {
            add_frame(e, stack.frames[i]);
        }
    }
    for (uint32_t i = stack.count; i-- > 0;) {
        append_varint(&e->inner, location_of(e, stack.frames[i]));
    }
    move_into(&e->message, 1, &e->inner);
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        const uint64_t cost = stack.cost->of[m];
        append_varint(&e->inner, is_time(e, m) ? nanoseconds(&e->profile->header, cost) : cost);
    }
    move_into(&e->message, 2, &e->inner);
    move_into(&e->out, SAMPLE, &e->message);
}

/* The order is fixed, since pprof adds or subtracts only profiles that agree in it. */
static void add_sample_types(exporter *e, dd_metric shown)
{
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        const uint64_t type = add_text(e, is_time(e, m) ? "time" : dd_metric_name(m));
        const uint64_t fields[] = {type, add_text(e, is_time(e, m) ? "nanoseconds" : "count")};
        add_message(e, SAMPLE_TYPE, fields, DD_COUNT_OF(fields));
        if (m == shown) {
            append_number(&e->out, DEFAULT_SAMPLE_TYPE, type);
        }
    }
}

/* The last four fields say that names, files, lines and inlining need no looking up. */
static void add_mapping(exporter *e)
{
    const uint64_t program = add_text(e, dd_name_from(e->profile->header.program).text);
    const uint64_t fields[] = {ONLY_MAPPING, 0, 0, 0, program, 0, true, true, true, true};
    add_message(e, MAPPING, fields, DD_COUNT_OF(fields));
}

static void add_comments(exporter *e, dd_bytes lines)
{
    for (size_t start = 0, end = 0; start < lines.size; start = end + 1) {
        end = dd_find(lines, start, "\n");
        append_number(&e->out, COMMENT, add_string(e, dd_slice(lines, start, end)));
    }
}

static void add_caveats(exporter *e)
{
    dd_caveats caveats;
    char text[DD_CAVEAT_CAPACITY];
    dd_find_caveats(e->profile, &caveats);
    dd_caveat_text(&caveats, DD_METRIC_COUNT, text, sizeof text);
    add_comments(e, dd_bytes_of(text));
}

static dd_status export_profile(dd_task *task, const dd_profile *p, dd_metric shown, uint32_t depth,
                                dd_sink sink)
{
    if (shown >= DD_METRIC_COUNT || depth == 0) {
        return DD_BAD_ARGUMENT;
    }
    const dd_tree tree = dd_build_tree(task, p);
    const size_t locations = (size_t)dd_last_function(p) + dd_last(p, DD_CSS) + 1;
    exporter e = {.profile = p,
                  .names = dd_frame_names(task, p),
                  .has_clock =
                      has_clock(&p->header, tree.subtrees[dd_root(p)].total.of[DD_COST_QUANTA]),
                  .out = {.task = task, .sink = sink},
                  .message = {.task = task},
                  .inner = {.task = task},
                  .written = dd_alloc(task, locations, sizeof *e.written)};
    add_text(&e, ""); /* The schema reserves string 0. */
    add_sample_types(&e, shown);
    add_mapping(&e);
    add_caveats(&e);
    if (dd_visit_stacks(&tree, &(dd_stack_visitor){DD_METRIC_COUNT, depth, add_sample, &e})) {
        add_comments(&e, dd_format_bytes(task,
                                         "stacks are cut at depth %" PRIu32
                                         ", and deeper cost counts as the last frame's own",
                                         depth));
    }
    dd_flush(&e.out);
    return DD_OK;
}

dd_status dd_export_pprof(const dd_profile *profile, dd_metric shown, uint32_t depth, dd_sink sink,
                          const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, export_profile(task, profile, shown, depth, sink));
}
