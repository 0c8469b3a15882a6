#include <stdlib.h>
#include <string.h>

#include "formats/json_fields.h"
#include "formats/text_form.h"

enum {
    LOW_MASK = 0x1ff,
    LONGEST_LINE = 1 << 30,
    TELLING_BYTES = 32, /* Enough to name another kind of file. */
};

typedef struct {
    char *text; /* Ends in a NUL, which `size` does not count. */
    size_t size;
    size_t capacity;
    size_t bad_column; /* The column of the first byte that is not text, from 1; or 0. */
} text_line;

typedef struct {
    fields first_line; /* Kept, because the header is written last. */
    dd_header header;
    dd_padding header_padding;
    size_t header_line;
    bool counted[DD_KIND_COUNT]; /* The sizes that the text leaves out. */
    bool ended;
    FILE *body;
} assembler;

static uint64_t any_number(fields *f, json_t *object, const char *key)
{
    return field_number(f, object, key, 0, DD_MAX_NUMBER);
}

static bool has(const json_t *object, const char *key)
{
    return json_object_get(object, key) != NULL;
}

static const uint64_t *read_numbers(fields *f, json_t *object, const char *key, size_t *count)
{
    const json_t *list = field_list(f, object, key);
    *count = json_array_size(list);
    uint64_t *numbers = field_array(f, *count, sizeof *numbers);
    for (size_t i = 0; i < *count; i++) {
        numbers[i] = item_number(f, list, i, key, 0);
    }
    return numbers;
}

static dd_padding read_padding(fields *f, json_t *object)
{
    dd_padding padding = {0};
    if (has(object, "padding")) {
        padding.numbers = read_numbers(f, object, "padding", &padding.count);
    }
    return padding;
}

static void read_sizes(assembler *a, fields *f, json_t *object)
{
    json_t *sizes = has(object, "sizes") ? field_object(f, object, "sizes") : NULL;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        a->counted[kind] = !has(sizes, record_names[kind]);
        a->header.sizes[kind] =
            a->counted[kind] ? 0 : field_number(f, sizes, record_names[kind], 0, UINT64_MAX);
    }
    no_more_fields(f, sizes);
}

static void read_header(assembler *a, fields *f, json_t *object)
{
    dd_header *h = &a->header;
    field_choice(f, object, "record", (const char *const[]){"header", NULL});
    if (field_number(f, object, "text_version", 1, DD_MAX_NUMBER) != TEXT_FORM_VERSION) {
        blame_key(f, "text_version", "a later deepdata wrote this; expected %d", TEXT_FORM_VERSION);
    }
    h->version = (uint32_t)field_number(f, object, "version", DD_OLDEST_FORMAT, DD_NEWEST_FORMAT);
    h->program = field_string(f, object, "program");
    h->flags = field_number(f, object, "flags", 0, UINT64_MAX);
    if (dd_coverage_of(h) > DD_COVERAGE_BY_PD) {
        blame_key(f, "flags", "bits 12 and 13 give coverage mode 3; expected 0 to 2");
    }
    read_sizes(a, f, object);
    h->ticks_per_second = any_number(f, object, "ticks_per_second");
    h->instrument_quanta = any_number(f, object, "instrument_quanta");
    h->user_quanta = any_number(f, object, "user_quanta");
    h->call_seqs = any_number(f, object, "call_seqs");
    h->root = any_number(f, object, "root");
    a->header_padding = read_padding(f, object);
    no_more_fields(f, object);
}

static uint8_t read_call_kind(fields *f, json_t *object)
{
    const char *names[DD_CALLBACK + 2] = {NULL};
    for (dd_call_kind kind = DD_NORMAL; kind <= DD_CALLBACK; kind++) {
        names[kind] = dd_call_kind_name(kind);
    }
    return field_choice(f, object, "kind", names);
}

static void read_css(fields *f, json_t *object, const dd_header *header, dd_css *css)
{
    *css = (dd_css){.kind = read_call_kind(f, object)};
    if (css->kind == DD_NORMAL) {
        css->callee = any_number(f, object, "callee");
        css->type_subst = field_string(f, object, "type_subst");
    }
#define READ(member, NAME, type, since, words)                                                     \
    if (header->version >= (since)) {                                                              \
        css->member = _Generic(css->member, dd_bytes                                               \
                               : field_string, uint64_t                                            \
                               : any_number)(f, object, #member);                                  \
    }
    DD_CSS_FIELDS(READ)
#undef READ
}

static void read_csd(fields *f, json_t *object, dd_csd *csd)
{
    *csd = (dd_csd){.callee = any_number(f, object, "callee")};
    csd->mask = has(object, "high_mask") ? any_number(f, object, "high_mask") : 0;
    if ((csd->mask & LOW_MASK) != 0) {
        blame_key(f, "high_mask", "expected only bits above 0x100");
    }
    if (has(object, "calls")) {
        csd->mask |= DD_STORED_CALLS_BIT;
        csd->stored_calls = any_number(f, object, "calls");
    }
    for (dd_counter i = 0; i < DD_COUNTER_COUNT; i++) {
        if (has(object, dd_counter_name(i))) {
            csd->mask |= dd_counter_bit(i);
            csd->counters[i] = any_number(f, object, dd_counter_name(i));
        }
    }
}

static dd_label read_label(fields *f, json_t *object)
{
    dd_label label = {.kind = field_choice(f, object, "kind", label_kind_names)};
    if (label.kind == DD_COMPILER_MADE) {
        label.type_name = field_string(f, object, "type_name");
    }
    label.module = field_string(f, object, "module");
    label.def_module = field_string(f, object, "def_module");
    label.name = field_string(f, object, "name");
    label.arity = any_number(f, object, "arity");
    label.mode = any_number(f, object, "mode");
    no_more_fields(f, object);
    return label;
}

static void read_ps(fields *f, json_t *object, dd_coverage coverage, dd_ps *ps)
{
    *ps = (dd_ps){.label = read_label(f, field_object(f, object, "label"))};
    ps->file = field_string(f, object, "file");
    ps->line = any_number(f, object, "line");
    ps->in_interface = (uint8_t)field_number(f, object, "in_interface", 0, UINT8_MAX);
    ps->sites = read_numbers(f, object, "sites", &ps->site_count);
    json_t *list = coverage != DD_NO_COVERAGE ? field_list(f, object, "points") : NULL;
    ps->point_count = json_array_size(list);
    dd_point *points = field_array(f, ps->point_count, sizeof *points);
    for (size_t i = 0; i < ps->point_count; i++) {
        json_t *point = item_object(f, list, i, "points");
        points[i].goal_path = field_string(f, point, "goal_path");
        points[i].type = any_number(f, point, "type");
        points[i].count = coverage == DD_COVERAGE_BY_PS ? any_number(f, point, "count") : 0;
        no_more_fields(f, point);
    }
    ps->points = points;
}

static size_t count_entries(const json_t *slots)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(slots); i++) {
        count += json_array_size(json_object_get(json_array_get(slots, i), "csds"));
    }
    return count;
}

static void read_pd(fields *f, json_t *object, dd_coverage coverage, dd_pd *pd)
{
    *pd = (dd_pd){.ps = any_number(f, object, "ps")};
    if (coverage == DD_COVERAGE_BY_PD) {
        pd->counts = read_numbers(f, object, "coverage", &pd->point_count);
    }
    json_t *list = field_list(f, object, "slots");
    pd->slot_count = json_array_size(list);
    uint8_t *kinds = field_array(f, pd->slot_count, sizeof *kinds);
    dd_entry *entries = field_array(f, count_entries(list), sizeof *entries);
    for (size_t i = 0; i < pd->slot_count; i++) {
        json_t *slot = item_object(f, list, i, "slots");
        kinds[i] = read_call_kind(f, slot);
        const json_t *csds = field_list(f, slot, "csds");
        if (kinds[i] == DD_NORMAL && json_array_size(csds) > 1) {
            blame_key(f, "csds", "a normal slot holds at most one");
        }
        for (size_t n = 0; n < json_array_size(csds); n++) {
            entries[pd->entry_count++] = (dd_entry){item_number(f, csds, n, "csds", 1), i};
        }
        no_more_fields(f, slot);
    }
    pd->slots = kinds;
    pd->entries = entries;
}

static bool write_stream(void *stream, dd_bytes bytes)
{
    return fwrite(bytes.data, 1, bytes.size, stream) == bytes.size;
}

/* Every other value was checked as it was read, so the encoder can only refuse the padding. */
static dd_status check_encoded(fields *f, dd_status status)
{
    if (status == DD_BAD_ARGUMENT) {
        blame_key(f, "padding", "expected positions of this line's numbers, in ascending order");
    }
    return status == DD_OK || status == DD_BAD_ARGUMENT ? DD_OK : DD_NO_MEMORY;
}

static dd_status read_record(assembler *a, fields *f, json_t *object)
{
    const dd_coverage coverage = dd_coverage_of(&a->header);
    dd_record record = {.kind = field_choice(f, object, "record", record_names)};
    if (a->ended) {
        blame_key(f, "record", "nothing may follow the end token");
    }
    a->ended = record.kind == DD_END;
    record.id = a->ended ? 0 : any_number(f, object, "id");
    if (record.kind == DD_CSS) {
        read_css(f, object, &a->header, &record.css);
    } else if (record.kind == DD_CSD) {
        read_csd(f, object, &record.csd);
    } else if (record.kind == DD_PS) {
        read_ps(f, object, coverage, &record.ps);
    } else if (record.kind == DD_PD) {
        read_pd(f, object, coverage, &record.pd);
    }
    const dd_padding padding = read_padding(f, object);
    no_more_fields(f, object);
    a->header.sizes[record.kind] += a->counted[record.kind];
    if (f->mistake[0] != '\0') {
        return DD_OK;
    }
    return check_encoded(
        f, dd_encode_record(&a->header, &record, padding, (dd_sink){write_stream, a->body}, NULL));
}

static dd_status refuse(assembly *result, const char *problem)
{
    dd_escape((dd_bytes){(const uint8_t *)problem, strlen(problem)}, result->problem,
              sizeof result->problem);
    return DD_INVALID;
}

/* Explains why the first line is not JSON, if its first bytes show another kind of file. */
static const char *other_kind_of_file(const char *line)
{
    static const char *const kinds[][2] = {
        {"Mercury deep profiler procrep", "this is a procrep, which has no text form"},
        {"Mercury deep",
         "this is a binary profile; assemble reads the text that dump --json writes"},
        {"00000000  header", "this is a listing; assemble reads the text that dump --json writes"},
        {"\xff\xfe", "the text is UTF-16; save it as UTF-8"},
        {"\xfe\xff", "the text is UTF-16; save it as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncmp(line, kinds[i][0], strlen(kinds[i][0])) == 0) {
            return kinds[i][1];
        }
    }
    return NULL;
}

static dd_status read_object(assembler *a, const char *line, size_t size, assembly *result)
{
    const bool is_first = a->header_line == 0;
    fields later;
    fields *f = is_first ? &a->first_line : &later;
    json_t *object = begin_fields(f, line, size);
    dd_status status = DD_OK;
    if (is_first) {
        a->header_line = result->line;
        read_header(a, f, object);
    } else {
        status = read_record(a, f, object);
    }
    status = f->mistake[0] != '\0' ? refuse(result, f->mistake) : status;
    if (!is_first) {
        end_fields(f);
    }
    return status;
}

/* `owed` counts the bytes that a UTF-8 sequence still lacks. Jansson applies the finer rules. */
static bool is_text(int byte, int *owed)
{
    if (*owed > 0) {
        --*owed;
        return (byte & 0xc0) == 0x80;
    }
    if (byte < 0x80) {
        return byte >= ' ' || byte == '\t' || byte == '\r' || byte == '\n';
    }
    *owed = 1 + (byte >= 0xe0) + (byte >= 0xf0);
    return byte >= 0xc2 && byte <= 0xf4;
}

typedef struct {
    text_source source;
    uint8_t piece[8192];
    size_t size;
    size_t next;
    bool has_failed;
} text_reader;

static int next_byte(text_reader *r)
{
    if (r->next == r->size) {
        r->next = 0;
        r->size = sizeof r->piece;
        r->has_failed = !r->source.read(r->source.context, r->piece, &r->size);
    }
    return r->next < r->size ? r->piece[r->next++] : EOF;
}

/* Unlike getline, this stops in a line that is sure to be refused, which may have no end. */
static bool next_line(text_reader *reader, text_line *line)
{
    line->size = 0;
    for (int byte = 0, owed = 0; byte != '\n' && (byte = next_byte(reader)) != EOF;) {
        if (line->size + 2 > line->capacity) {
            line->capacity = line->size < LONGEST_LINE / 2 ? 2 * line->size + 2 : LONGEST_LINE + 2;
            line->text = must(realloc(line->text, line->capacity));
        }
        line->text[line->size++] = (char)byte;
        line->text[line->size] = '\0';
        if (line->bad_column == 0 && !is_text(byte, &owed)) {
            line->bad_column = line->size;
        }
        if (line->size > (line->bad_column > 0 ? TELLING_BYTES : LONGEST_LINE)) {
            break;
        }
    }
    return line->size > 0 && !reader->has_failed;
}

static dd_status read_line(assembler *a, const text_line *line, assembly *result)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t start = result->line == 1 && strncmp(line->text, byte_order_mark, 3) == 0 ? 3 : 0;
    const char *text = line->text + start;
    const size_t size = line->size - start;
    if (a->header_line == 0 && other_kind_of_file(text) != NULL) {
        return refuse(result, other_kind_of_file(text));
    }
    if (line->bad_column > 0) {
        snprintf(result->problem, sizeof result->problem,
                 "byte %zu of the line is 0x%02x; expected UTF-8 text", line->bad_column,
                 (uint8_t)line->text[line->bad_column - 1]);
        return DD_INVALID;
    }
    if (line->size > LONGEST_LINE) {
        complain("line %zu is longer than the limit of %d GiB", result->line, LONGEST_LINE >> 30);
        return DD_TOO_LARGE;
    }
    return strspn(text, " \t\r\n") < size ? read_object(a, text, size, result) : DD_OK;
}

static dd_status read_lines(assembler *a, text_source source, assembly *result)
{
    enum {
        LINES_A_REPORT = 4096
    };
    uint64_t read = 0;
    text_reader reader = {.source = source};
    text_line line = {0};
    dd_status status = DD_OK;
    while (status == DD_OK && next_line(&reader, &line)) {
        read += line.size;
        if (result->line++ % LINES_A_REPORT == 0) {
            show_progress(NULL, "assembled", read, 0);
        }
        status = read_line(a, &line, result);
    }
    clear_progress();
    free(line.text);
    return status == DD_OK && reader.has_failed ? DD_STOPPED : status;
}

/* Puts the header before the records, now that they are counted. */
static dd_status join(assembler *a, dd_bytes body, assembly *result)
{
    if (a->header_line == 0) {
        result->line += result->line == 0;
        return refuse(result, "the text is empty; expected a header line");
    }
    char *data = NULL;
    FILE *whole = must(open_memstream(&data, &result->size));
    fields *f = &a->first_line;
    const dd_status status = check_encoded(
        f, dd_encode_header(&a->header, a->header_padding, (dd_sink){write_stream, whole}, NULL));
    const bool written = write_stream(whole, body);
    fclose(whole);
    result->data = (uint8_t *)data;
    result->line = a->header_line;
    if (f->mistake[0] != '\0') {
        return refuse(result, f->mistake);
    }
    return written && data != NULL ? status : DD_NO_MEMORY;
}

dd_status read_text_form(text_source source, assembly *result)
{
    *result = (assembly){0};
    char *body = NULL;
    size_t size = 0;
    assembler a = {.body = must(open_memstream(&body, &size))};
    dd_status status = read_lines(&a, source, result);
    fclose(a.body);
    if (status == DD_OK) {
        status = join(&a, (dd_bytes){must(body), size}, result);
    }
    free(body);
    end_fields(&a.first_line);
    return status;
}
