/* The grammar of spec/format.md, with a function for each production. */
#include <stdio.h>

#include "reader.h"
#include "rules.h"

static void append_number(ref_reader *in, ref_numbers *list, uint64_t number)
{
    list->items = reference_grow(in->profile, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = number;
}

static ref_numbers read_nums(ref_reader *in, const char *count_field, const char *field)
{
    const size_t count = ref_read_count(in, count_field, 1);
    ref_numbers list = {reference_allocate(in->profile, count, sizeof(uint64_t)), count};
    for (size_t i = 0; i < count; i++) {
        list.items[i] = ref_read_num(in, field);
    }
    return list;
}

static void read_magic(ref_reader *in)
{
    ref_string rest = {in->data, in->end};
    const bool has_magic = ref_take(&rest, "Mercury deep profiler data version ");
    for (unsigned version = REF_OLDEST; version <= REF_NEWEST && in->profile->version == 0;
         version++) {
        char ending[16];
        snprintf(ending, sizeof ending, "%u\n", version);
        in->profile->version = ref_take(&rest, ending) ? version : 0;
    }
    if (has_magic && in->profile->version != 0) {
        in->at = in->end - rest.size;
    } else {
        ref_fail(in, "not-a-profile", 0);
    }
}

static void read_header(ref_reader *in)
{
    ref_profile *p = in->profile;
    p->program = ref_read_str(in, "program name");
    p->flags = ref_read_u64(in, "flags word");
    p->coverage = (unsigned)(p->flags >> 12 & 3);
    if (p->coverage > COVERAGE_DYNAMIC) {
        ref_fail(in, "bad-flags", in->at - 8);
    }
    p->declared_csds = ref_read_u64(in, "table size");
    p->declared_csss = ref_read_u64(in, "table size");
    p->declared_pds = ref_read_u64(in, "table size");
    p->declared_pss = ref_read_u64(in, "table size");
    p->ticks_per_second = ref_read_num(in, "ticks per second");
    p->instrument_quanta = ref_read_num(in, "instrumentation quanta");
    p->user_quanta = ref_read_num(in, "user quanta");
    p->call_seqs = ref_read_num(in, "total of call_seqs");
    p->root = ref_read_num(in, "root");
}

static uint8_t read_call_kind(ref_reader *in)
{
    return ref_read_u8(in, "kind of call", CALL_CALLBACK, "bad-kind");
}

static ref_css read_css(ref_reader *in)
{
    ref_css css = {0};
    css.id = ref_read_num(in, "id");
    css.kind = read_call_kind(in);
    if (css.kind == CALL_NORMAL) {
        css.callee = ref_read_num(in, "callee");
        ref_read_str(in, "type substitution");
    }
#define READ(member, production, since, name)                                                      \
    if (in->profile->version >= (since)) {                                                         \
        ref_read_##production(in, name);                                                           \
    }
    REF_SITE_FIELDS(READ)
    css.goal_path = ref_read_str(in, "goal path");
    return css;
}

static ref_csd read_csd(ref_reader *in)
{
    ref_csd csd = {.place = in->profile->starts.count - 1};
    csd.id = ref_read_num(in, "id");
    csd.callee = ref_read_num(in, "callee");
    csd.mask = ref_read_num(in, "counter mask");
    if (csd.mask & 0x1) {
        ref_read_num(in, "call count"); /* It decodes, but is never valid. */
    }
    for (size_t i = 0; i < COUNTERS; i++) {
        if (csd.mask & ref_counter_bits[i]) {
            csd.counters[i] = ref_read_num(in, "counter");
            in->profile->has_zero_counter |= csd.counters[i] == 0;
        }
    }
    return csd;
}

static ref_point read_point(ref_reader *in)
{
    ref_point point = {0};
    point.goal_path = ref_read_str(in, "goal path");
    point.type = ref_read_num(in, "coverage point type");
    if (in->profile->coverage == COVERAGE_STATIC) {
        point.count = ref_read_num(in, "coverage count");
    }
    return point;
}

static ref_ps read_ps(ref_reader *in)
{
    ref_ps ps = {0};
    ps.id = ref_read_num(in, "id");
    ps.label = ref_read_label(in);
    ref_read_str(in, "file name");
    ref_read_num(in, "line number");
    ps.in_interface = ref_read_u8(in, "interface flag", UINT8_MAX, NULL);
    ps.csss = read_nums(in, "number of call sites", "call site");
    if (in->profile->coverage != COVERAGE_NONE) {
        ps.point_count = ref_read_count(in, "number of coverage points", 2);
        ps.points = reference_allocate(in->profile, ps.point_count, sizeof *ps.points);
        for (size_t i = 0; i < ps.point_count; i++) {
            ps.points[i] = read_point(in);
        }
    }
    return ps;
}

static ref_slot read_slot(ref_reader *in)
{
    ref_slot slot = {.kind = read_call_kind(in)};
    uint64_t csd = 0;
    do {
        const size_t start = in->at;
        csd = ref_read_num(in, "slot entry");
        if (csd != 0) {
            append_number(in, &slot.csds, csd);
        } else if (slot.kind != CALL_NORMAL && in->at - start > 1) {
            ref_fail(in, "bad-id", start);
        } else if (!ref_failed(in)) {
            in->profile->fields[in->profile->field_count - 1].name = "end of a slot";
        }
    } while (csd != 0 && slot.kind != CALL_NORMAL);
    return slot;
}

static ref_pd read_pd(ref_reader *in)
{
    ref_pd pd = {0};
    pd.id = ref_read_num(in, "id");
    pd.ps = ref_read_num(in, "procedure");
    pd.slot_count = ref_read_count(in, "number of call sites", 2);
    if (in->profile->coverage == COVERAGE_DYNAMIC) {
        pd.coverage_counts = read_nums(in, "number of coverage points", "coverage count");
    }
    pd.slots = reference_allocate(in->profile, pd.slot_count, sizeof *pd.slots);
    for (size_t i = 0; i < pd.slot_count; i++) {
        pd.slots[i] = read_slot(in);
    }
    return pd;
}

/* Gives a record the fields that were read since the last one. */
static void end_record(ref_profile *p, uint8_t tag, size_t index)
{
    const size_t first = p->record_count > 0 ? p->records[p->record_count - 1].end_field : 0;
    p->records = reference_grow(p, p->records, p->record_count, sizeof *p->records);
    p->records[p->record_count++] = (ref_record){tag, index, first, p->field_count};
}

static void read_record(ref_reader *in)
{
    ref_profile *p = in->profile;
    switch (ref_read_u8(in, "tag", TAG_PD, "bad-tag")) {
    case TAG_CSS:
        p->csss = reference_grow(p, p->csss, p->css_count, sizeof *p->csss);
        p->csss[p->css_count] = read_css(in);
        end_record(p, TAG_CSS, p->css_count++);
        break;
    case TAG_CSD:
        p->csds = reference_grow(p, p->csds, p->csd_count, sizeof *p->csds);
        p->csds[p->csd_count] = read_csd(in);
        end_record(p, TAG_CSD, p->csd_count++);
        break;
    case TAG_PS:
        p->pss = reference_grow(p, p->pss, p->ps_count, sizeof *p->pss);
        p->pss[p->ps_count] = read_ps(in);
        end_record(p, TAG_PS, p->ps_count++);
        break;
    case TAG_PD:
        p->pds = reference_grow(p, p->pds, p->pd_count, sizeof *p->pds);
        p->pds[p->pd_count] = read_pd(in);
        end_record(p, TAG_PD, p->pd_count++);
        break;
    default:
        p->has_end_token = !ref_failed(in);
        if (in->at < in->end) {
            ref_fail(in, "data-after-end", in->at - 1);
        }
    }
}

static void list_strings(ref_profile *p)
{
    p->strings = reference_allocate(p, p->field_count, sizeof *p->strings);
    for (size_t i = p->records->end_field; i < p->field_count; i++) {
        if (p->fields[i].string.bytes != NULL) {
            p->strings[p->string_count++] = p->fields[i].string;
        }
    }
}

bool reference_decode(ref_profile *profile, const uint8_t *data, size_t size)
{
    ref_reader in = {.profile = profile, .data = data, .end = size};
    read_magic(&in);
    read_header(&in);
    end_record(profile, TAG_END, 0);
    while (in.at < size) {
        append_number(&in, &profile->starts, in.at);
        read_record(&in);
    }
    append_number(&in, &profile->starts, size);
    list_strings(profile);
    profile->fault = in.fault;
    return !ref_failed(&in);
}
