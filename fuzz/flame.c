#include "flame.h"

static void add_stack(flame *f, uint64_t cost)
{
    f->stacks++;
    f->whole += cost;
}

/* Credits a frame of the latest stack, unless its name stood there already. */
static void add_frame(flame *f, dd_bytes name, size_t depth, uint64_t cost)
{
    REQUIRE(name.size > 0);
    f->deepest = dd_max(f->deepest, depth);
    if (cost == 0 || name.data[name.size - 1] == ')') {
        return;
    }
    size_t i = 0;
    while (i < f->row_count && !dd_same_bytes(f->rows[i].name, name)) {
        i++;
    }
    if (i == f->row_count) {
        flame_row *rows = realloc(f->rows, ++f->row_count * sizeof *rows);
        REQUIRE(rows != NULL);
        rows[i] = (flame_row){.name = name};
        f->rows = rows;
    }
    f->rows[i].cost += f->rows[i].latest_stack != f->stacks ? cost : 0;
    f->rows[i].latest_stack = f->stacks;
}

/* Removes the number from the end of a line, with the space before it. */
static uint64_t take_count(dd_bytes *line)
{
    uint64_t count = 0;
    for (uint64_t unit = 1;; unit *= 10) {
        REQUIRE(line->size > 0);
        const uint8_t last = line->data[--line->size];
        if (last == ' ') {
            return count;
        }
        REQUIRE(last >= '0' && last <= '9');
        count += unit * (uint64_t)(last - '0');
    }
}

flame read_folded(dd_bytes text)
{
    flame f = {0};
    require_safe_text(text, true);
    for (size_t start = 0, end = 0; start < text.size; start = end + 1) {
        end = dd_find(text, start, "\n");
        dd_bytes line = dd_slice(text, start, end);
        const uint64_t cost = take_count(&line);
        add_stack(&f, cost);
        for (size_t from = 0, to = 0, depth = 1; from < line.size; from = to + 1) {
            to = dd_find(line, from, ";");
            add_frame(&f, dd_slice(line, from, to), depth++, cost);
        }
    }
    return f;
}

typedef struct {
    uint64_t tag;
    uint64_t number;
    dd_bytes bytes;
} field;

static uint64_t take_varint(dd_bytes *rest)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        REQUIRE(rest->size > 0 && shift < 64);
        const uint8_t byte = rest->data[0];
        *rest = dd_after(*rest, 1);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

static field take_field(dd_bytes *rest)
{
    const uint64_t key = take_varint(rest);
    field taken = {.tag = key / 8, .number = take_varint(rest)};
    if (key % 8 != 0) {
        REQUIRE(key % 8 == 2 && taken.number <= rest->size);
        taken.bytes = dd_slice(*rest, 0, (size_t)taken.number);
        *rest = dd_after(*rest, taken.bytes.size);
    }
    return taken;
}

static field field_of(dd_bytes message, uint64_t tag)
{
    while (message.size > 0) {
        const field taken = take_field(&message);
        if (taken.tag == tag) {
            return taken;
        }
    }
    return (field){0};
}

/* Byte strings by number. One that was never put is null. */
typedef struct {
    dd_bytes *items;
    size_t count;
} table;

static void put(table *t, uint64_t id, dd_bytes bytes)
{
    while (t->count <= id) {
        const size_t count = 2 * t->count + 1;
        dd_bytes *items = realloc(t->items, count * sizeof *items);
        REQUIRE(items != NULL);
        memset(items + t->count, 0, (count - t->count) * sizeof *items);
        *t = (table){items, count};
    }
    REQUIRE(t->items[id].data == NULL);
    t->items[id] = bytes;
}

static dd_bytes get(table t, uint64_t id)
{
    REQUIRE(id < t.count && t.items[id].data != NULL);
    return t.items[id];
}

enum {
    SAMPLE = 2,
    LOCATION = 4,
    FUNCTION = 5,
    STRING = 6
};

static void add_sample(flame *f, const table *tables, dd_bytes sample, dd_metric metric)
{
    dd_bytes values = field_of(sample, 2).bytes;
    uint64_t costs[DD_METRIC_COUNT];
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        costs[i] = take_varint(&values);
    }
    REQUIRE(values.size == 0);
    add_stack(f, costs[metric]);
    dd_bytes locations = field_of(sample, 1).bytes;
    for (size_t depth = 1; locations.size > 0; depth++) {
        const dd_bytes line = field_of(get(tables[LOCATION], take_varint(&locations)), 4).bytes;
        const dd_bytes function = get(tables[FUNCTION], field_of(line, 1).number);
        add_frame(f, get(tables[STRING], field_of(function, 2).number), depth, costs[metric]);
    }
}

flame read_pprof(dd_bytes message, dd_metric metric)
{
    table tables[STRING + 1] = {{0}};
    uint64_t strings = 0;
    for (dd_bytes rest = message; rest.size > 0;) {
        const field taken = take_field(&rest);
        if (taken.tag == STRING) {
            require_safe_text(taken.bytes, false);
            put(&tables[STRING], strings++, taken.bytes);
        } else if (taken.tag == LOCATION || taken.tag == FUNCTION) {
            put(&tables[taken.tag], field_of(taken.bytes, 1).number, taken.bytes);
        }
    }
    REQUIRE(get(tables[STRING], 0).size == 0);
    flame f = {0};
    for (dd_bytes rest = message; rest.size > 0;) {
        const field taken = take_field(&rest);
        if (taken.tag == SAMPLE) {
            add_sample(&f, tables, taken.bytes, metric);
        }
    }
    for (size_t i = 0; i <= STRING; i++) {
        free(tables[i].items);
    }
    return f;
}
