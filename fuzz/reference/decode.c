/* The grammar of spec/format.md, with a function for each production. */
#include "model.h"

#include <string.h>

/* Failure sticks, and every read after it gives 0, so a production need not test each field. */
typedef struct {
    ref_profile *profile;
    const uint8_t *next;
    size_t left;
    bool failed;
} reader;

static void require(reader *in, bool condition)
{
    if (!condition) {
        in->failed = true;
        in->left = 0;
    }
}

/* Makes room for one more item. An array is full when its count is 0 or a power of two. */
static void *grow(reader *in, void *items, size_t count, size_t item_size)
{
    if (count == 0) {
        return reference_allocate(in->profile, 1, item_size);
    }
    if ((count & (count - 1)) != 0) {
        return items;
    }
    return memcpy(reference_allocate(in->profile, 2 * count, item_size), items, count * item_size);
}

static void append_number(reader *in, ref_numbers *list, uint64_t number)
{
    list->items = grow(in, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = number;
}

static uint8_t read_u8(reader *in)
{
    if (in->left == 0) {
        in->failed = true;
        return 0;
    }
    in->left--;
    return *in->next++;
}

static bool next_is(const reader *in, uint8_t byte)
{
    return in->left > 0 && *in->next == byte;
}

static uint64_t read_u64(reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        value |= (uint64_t)read_u8(in) << shift;
    }
    return value;
}

static uint64_t read_num(reader *in)
{
    if (next_is(in, 0x80)) {
        in->profile->has_padded_number = true;
    }
    uint64_t value = 0;
    uint8_t byte;
    do {
        require(in, value < UINT64_C(1) << (63 - 7));
        byte = read_u8(in);
        value = value << 7 | (byte & 0x7fU);
    } while (byte & 0x80);
    return in->failed ? 0 : value;
}

/* Whatever is counted takes at least a byte, so a larger count cannot decode. */
static size_t read_count(reader *in)
{
    uint64_t count = read_num(in);
    require(in, count <= in->left);
    return in->failed ? 0 : (size_t)count;
}

static ref_numbers read_nums(reader *in, size_t count)
{
    ref_numbers list = {reference_allocate(in->profile, count, sizeof(uint64_t)), count};
    for (size_t i = 0; i < count; i++) {
        list.items[i] = read_num(in);
    }
    return list;
}

static ref_string read_unlisted_str(reader *in)
{
    size_t size = read_count(in);
    ref_string string = {in->next, size};
    if (size > 0) {
        in->next += size;
        in->left -= size;
    }
    return string;
}

static ref_string read_str(reader *in)
{
    ref_profile *p = in->profile;
    ref_string string = read_unlisted_str(in);
    p->strings = grow(in, p->strings, p->string_count, sizeof string);
    p->strings[p->string_count++] = string;
    return string;
}

static void read_magic(reader *in)
{
    for (const char *c = "Mercury deep profiler data version "; *c; c++) {
        require(in, read_u8(in) == (uint8_t)*c);
    }
    uint8_t digit = read_u8(in);
    require(in, digit == '8' || digit == '9');
    in->profile->version = digit == '8' ? 8 : 9;
    require(in, read_u8(in) == '\n');
}

static void read_header(reader *in)
{
    ref_profile *p = in->profile;
    p->program = read_unlisted_str(in);
    p->flags = read_u64(in);
    p->coverage = (unsigned)(p->flags >> 12 & 3);
    require(in, p->coverage <= COVERAGE_DYNAMIC);
    p->declared_csds = read_u64(in);
    p->declared_csss = read_u64(in);
    p->declared_pds = read_u64(in);
    p->declared_pss = read_u64(in);
    p->ticks_per_second = read_num(in);
    p->instrument_quanta = read_num(in);
    p->user_quanta = read_num(in);
    p->call_seqs = read_num(in);
    p->root = read_num(in);
}

static uint8_t read_call_kind(reader *in)
{
    uint8_t kind = read_u8(in);
    require(in, kind <= CALL_CALLBACK);
    return kind;
}

static ref_css read_css(reader *in)
{
    ref_css css = {0};
    css.id = read_num(in);
    css.kind = read_call_kind(in);
    if (css.kind == CALL_NORMAL) {
        css.callee = read_num(in);
        read_str(in); /* type_subst */
    }
    if (in->profile->version == 9) {
        read_str(in); /* file */
    }
    read_num(in); /* line */
    css.goal_path = read_str(in);
    return css;
}

static ref_csd read_csd(reader *in)
{
    static const uint64_t bits[COUNTERS] = {0x2, 0x4, 0x40, 0x80, 0x100, 0x8, 0x10, 0x20};
    ref_csd csd = {.place = in->profile->starts.count - 1};
    csd.id = read_num(in);
    csd.callee = read_num(in);
    csd.mask = read_num(in);
    if (csd.mask & 0x1) {
        read_num(in); /* calls, which decodes but is never valid */
    }
    for (size_t i = 0; i < COUNTERS; i++) {
        if (csd.mask & bits[i]) {
            csd.counters[i] = read_num(in);
            in->profile->has_zero_counter |= csd.counters[i] == 0;
        }
    }
    return csd;
}

static ref_label read_label(reader *in)
{
    ref_label label = {0};
    label.kind = read_u8(in);
    require(in, label.kind <= LABEL_COMPILER_MADE);
    if (label.kind == LABEL_COMPILER_MADE) {
        label.type_name = read_str(in);
    }
    label.module = read_str(in);
    label.def_module = read_str(in);
    label.name = read_str(in);
    label.arity = read_num(in);
    label.mode = read_num(in);
    return label;
}

static ref_point read_point(reader *in)
{
    ref_point point = {0};
    point.goal_path = read_str(in);
    point.type = read_num(in);
    if (in->profile->coverage == COVERAGE_STATIC) {
        point.count = read_num(in);
    }
    return point;
}

static ref_ps read_ps(reader *in)
{
    ref_ps ps = {0};
    ps.id = read_num(in);
    ps.label = read_label(in);
    read_str(in); /* file */
    read_num(in); /* line */
    ps.in_interface = read_u8(in);
    ps.csss = read_nums(in, read_count(in));
    if (in->profile->coverage != COVERAGE_NONE) {
        ps.point_count = read_count(in);
        ps.points = reference_allocate(in->profile, ps.point_count, sizeof *ps.points);
        for (size_t i = 0; i < ps.point_count && !in->failed; i++) {
            ps.points[i] = read_point(in);
        }
    }
    return ps;
}

static ref_slot read_slot(reader *in)
{
    ref_slot slot = {0};
    slot.kind = read_call_kind(in);
    if (slot.kind == CALL_NORMAL) {
        uint64_t csd = read_num(in);
        if (csd != 0) {
            append_number(in, &slot.csds, csd);
        }
        return slot;
    }
    while (!in->failed && !next_is(in, 0)) {
        uint64_t csd = read_num(in);
        require(in, csd != 0); /* Only a padded 0 gets this far. */
        append_number(in, &slot.csds, csd);
    }
    read_u8(in);
    return slot;
}

static ref_pd read_pd(reader *in)
{
    ref_pd pd = {0};
    pd.id = read_num(in);
    pd.ps = read_num(in);
    pd.slot_count = read_count(in);
    if (in->profile->coverage == COVERAGE_DYNAMIC) {
        pd.coverage_counts = read_nums(in, read_count(in));
    }
    pd.slots = reference_allocate(in->profile, pd.slot_count, sizeof *pd.slots);
    for (size_t i = 0; i < pd.slot_count; i++) {
        pd.slots[i] = read_slot(in);
    }
    return pd;
}

static void read_record(reader *in)
{
    ref_profile *p = in->profile;
    switch (read_u8(in)) {
    case TAG_END:
        p->has_end_token = true;
        require(in, in->left == 0);
        break;
    case TAG_CSS:
        p->csss = grow(in, p->csss, p->css_count, sizeof *p->csss);
        p->csss[p->css_count++] = read_css(in);
        break;
    case TAG_CSD:
        p->csds = grow(in, p->csds, p->csd_count, sizeof *p->csds);
        p->csds[p->csd_count++] = read_csd(in);
        break;
    case TAG_PS:
        p->pss = grow(in, p->pss, p->ps_count, sizeof *p->pss);
        p->pss[p->ps_count++] = read_ps(in);
        break;
    case TAG_PD:
        p->pds = grow(in, p->pds, p->pd_count, sizeof *p->pds);
        p->pds[p->pd_count++] = read_pd(in);
        break;
    default:
        require(in, false);
    }
}

bool reference_decode(ref_profile *profile, const uint8_t *data, size_t size)
{
    reader in = {profile, data, size, false};
    read_magic(&in);
    read_header(&in);
    while (in.left > 0) {
        append_number(&in, &profile->starts, size - in.left);
        read_record(&in);
    }
    append_number(&in, &profile->starts, size);
    return !in.failed;
}
