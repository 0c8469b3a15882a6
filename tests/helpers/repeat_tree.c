/* Makes the benchmark's large files: repeat_tree FILE COPIES runtime|reversed|random > OUT
 *
 * FILE must be healthy and in the runtime's order and numbering. All that its root calls is written
 * COPIES times below one root. The records keep the runtime's order, and the last argument chooses
 * their ids. The file is copied field by field, so the functions follow spec/format.md. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The tables are in the order of their sizes in the header. */
typedef enum {
    CSD,
    CSS,
    PD,
    PS,
    TABLES
} table;

enum {
    TAG_CSS = 1,
    TAG_CSD,
    TAG_PS,
    TAG_PD
};

typedef struct {
    FILE *in;
    bool has_css_files;
    uint64_t coverage;
    uint64_t copies, copy;
    uint64_t root_calls;
    uint64_t old_size[TABLES];
    const char *numbering;
    uint32_t *new_id[TABLES]; /* This is indexed by the id that the runtime would give. */
} copier;

static void require(bool condition, const char *message)
{
    if (!condition) {
        (void)fprintf(stderr, "repeat_tree: %s\n", message);
        exit(2);
    }
}

static uint64_t get_byte(copier *c)
{
    const int byte = getc_unlocked(c->in);
    require(byte != EOF, "the file ends too soon");
    return (uint64_t)byte;
}

static int peek(copier *c)
{
    return ungetc(getc_unlocked(c->in), c->in);
}

static void go_back(copier *c, long offset)
{
    require(fseek(c->in, offset, SEEK_SET) == 0, "cannot seek");
}

static uint64_t get_num(copier *c)
{
    uint64_t value = 0;
    uint64_t byte;
    do {
        byte = get_byte(c);
        value = value << 7 | (byte & 0x7f);
    } while (byte & 0x80);
    return value;
}

static void put_byte(uint64_t value)
{
    putchar_unlocked((int)(value & 0xff));
}

static void put_num(uint64_t value)
{
    unsigned shift = 0;
    while (value >> shift > 0x7f) {
        shift += 7;
    }
    for (; shift > 0; shift -= 7) {
        put_byte(value >> shift | 0x80);
    }
    put_byte(value & 0x7f);
}

static uint64_t copy_byte(copier *c)
{
    const uint64_t byte = get_byte(c);
    put_byte(byte);
    return byte;
}

static void copy_bytes(copier *c, uint64_t count)
{
    for (; count > 0; count--) {
        copy_byte(c);
    }
}

static uint64_t copy_num(copier *c)
{
    const uint64_t value = get_num(c);
    put_num(value);
    return value;
}

static void copy_nums(copier *c, uint64_t count)
{
    for (; count > 0; count--) {
        copy_num(c);
    }
}

static void copy_strs(copier *c, uint64_t count)
{
    for (; count > 0; count--) {
        copy_bytes(c, copy_num(c));
    }
}

/* The root mentions the first calls of all the copies, so those have the lowest ids. */
static uint64_t runtime_id(const copier *c, table t, uint64_t old)
{
    if (t == CSD && old <= c->root_calls) {
        return old + c->copy * c->root_calls;
    }
    if (t == CSD) {
        return old + (c->copies - 1) * c->root_calls + c->copy * (c->old_size[t] - c->root_calls);
    }
    return t == PD && old > 1 ? old + c->copy * (c->old_size[t] - 1) : old;
}

static void put_id(const copier *c, table t, uint64_t old)
{
    require(old <= c->old_size[t], "an id is out of range");
    put_num(old == 0 ? 0 : c->new_id[t][runtime_id(c, t, old)]);
}

static uint64_t copy_id(copier *c, table t)
{
    const uint64_t old = get_num(c);
    put_id(c, t, old);
    return old;
}

/* The generator is fixed, so that every machine measures the same file. */
static void shuffle(uint32_t *ids, uint64_t count)
{
    uint64_t state = count;
    for (; count > 1; count--) {
        state = state * UINT64_C(6364136223846793005) + 1;
        const uint64_t other = (state >> 32) % count;
        const uint32_t id = ids[other];
        ids[other] = ids[count - 1];
        ids[count - 1] = id;
    }
}

static uint32_t *make_ids(const char *numbering, uint64_t size)
{
    const bool reversed = strcmp(numbering, "reversed") == 0;
    uint32_t *ids = calloc((size_t)size + 1, sizeof *ids);
    require(ids != NULL, "out of memory");
    for (uint64_t id = 1; id <= size; id++) {
        ids[id] = (uint32_t)(reversed ? size + 1 - id : id);
    }
    if (strcmp(numbering, "random") == 0) {
        shuffle(ids + 1, size);
    }
    return ids;
}

static void copy_size(copier *c, table t)
{
    for (unsigned shift = 0; shift < 64; shift += 8) {
        c->old_size[t] |= get_byte(c) << shift;
    }
    const uint64_t repeated = t == CSD ? c->old_size[t] : t == PD ? c->old_size[t] - 1 : 0;
    const uint64_t size = c->old_size[t] + (c->copies - 1) * repeated;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        put_byte(size >> shift);
    }
    c->new_id[t] = make_ids(c->numbering, size);
}

static void copy_header(copier *c)
{
    copy_bytes(c, strlen("Mercury deep profiler data version "));
    c->has_css_files = copy_byte(c) == '9';
    copy_byte(c);
    copy_strs(c, 1);
    copy_byte(c);
    c->coverage = copy_byte(c) >> 4 & 3;
    copy_bytes(c, 6);
    for (table t = CSD; t < TABLES; t++) {
        copy_size(c, t);
    }
    copy_num(c);
    for (int total = 0; total < 3; total++) {
        put_num(get_num(c) * c->copies & UINT32_MAX);
    }
    copy_id(c, PD);
}

static void copy_css(copier *c)
{
    copy_id(c, CSS);
    if (copy_byte(c) == 0) {
        copy_id(c, PS);
        copy_strs(c, 1);
    }
    copy_strs(c, c->has_css_files);
    copy_num(c);
    copy_strs(c, 1);
}

static void copy_csd(copier *c)
{
    copy_id(c, CSD);
    copy_id(c, PD);
    for (uint64_t mask = copy_num(c); mask != 0; mask &= mask - 1) {
        copy_num(c);
    }
}

static void copy_ps(copier *c)
{
    copy_id(c, PS);
    copy_strs(c, copy_byte(c) == 2 ? 4 : 3);
    copy_nums(c, 2);
    copy_strs(c, 1);
    copy_num(c);
    copy_byte(c);
    for (uint64_t sites = copy_num(c); sites > 0; sites--) {
        copy_id(c, CSS);
    }
    for (uint64_t points = c->coverage == 0 ? 0 : copy_num(c); points > 0; points--) {
        copy_strs(c, 1);
        copy_nums(c, c->coverage == 1 ? 2 : 1);
    }
}

/* Returns the number of slots that follow. */
static uint64_t copy_pd_head(copier *c)
{
    copy_id(c, PD);
    copy_id(c, PS);
    const uint64_t slots = copy_num(c);
    if (c->coverage == 2) {
        copy_nums(c, copy_num(c));
    }
    return slots;
}

static void copy_pd(copier *c)
{
    for (uint64_t slots = copy_pd_head(c); slots > 0; slots--) {
        const bool is_list = copy_byte(c) != 0;
        while (copy_id(c, CSD) != 0 && is_list) {
        }
    }
}

static void copy_root(copier *c)
{
    require(copy_byte(c) == TAG_PD && copy_pd_head(c) == 1, "the root is not the first record");
    copy_byte(c);
    while (get_num(c) != 0) {
        c->root_calls++;
    }
    for (c->copy = 0; c->copy < c->copies; c->copy++) {
        for (uint64_t id = 1; id <= c->root_calls; id++) {
            put_id(c, CSD, id);
        }
    }
    put_byte(0);
}

static void copy_trees(copier *c)
{
    const long start = ftell(c->in);
    for (c->copy = 0; c->copy < c->copies; c->copy++) {
        go_back(c, start);
        while (peek(c) != TAG_PS) {
            (copy_byte(c) == TAG_CSD ? copy_csd : copy_pd)(c);
        }
    }
}

static void copy_statics(copier *c)
{
    while (peek(c) != EOF) {
        (copy_byte(c) == TAG_CSS ? copy_css : copy_ps)(c);
    }
}

int main(int argc, char **argv)
{
    require(argc == 4, "the arguments are FILE COPIES runtime|reversed|random");
    copier c = {.in = fopen(argv[1], "rb"), .numbering = argv[3]};
    c.copies = strtoull(argv[2], NULL, 10);
    require(c.in != NULL && c.copies > 0, "cannot open the file, or there are no copies to make");
    copy_header(&c);
    copy_root(&c);
    copy_trees(&c);
    copy_statics(&c);
    for (table t = CSD; t < TABLES; t++) {
        free(c.new_id[t]);
    }
    require(fclose(c.in) == 0 && fflush(stdout) == 0 && !ferror(stdout), "cannot write");
    return 0;
}
