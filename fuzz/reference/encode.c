/* The grammar of spec/format.md and its runtime's layout, from the writer's side. */
#include "encode.h"

#include <stdio.h>

#include <string.h>

#include "rules.h"

typedef struct {
    ref_profile *p;
    const ref_whole *whole;
    uint8_t *bytes;
    size_t size, capacity;
    size_t count[TAG_PD + 1];     /* Of the records to write. */
    uint64_t *new_id[TAG_PD + 1]; /* An id that has none gets the next when it is mentioned. */
    uint64_t last_id[TAG_PD + 1];
    bool zero_counters; /* Whether those in a CSD's mask are written. */
} writer;

void ref_push(ref_profile *p, ref_numbers *list, uint64_t number)
{
    const size_t count = list->count;
    if (count == 0) {
        list->items = reference_allocate(p, 32, sizeof number);
    } else if (count >= 32 && (count & (count - 1)) == 0) {
        list->items = memcpy(reference_allocate(p, 2 * count, sizeof number), list->items,
                             count * sizeof number);
    }
    list->items[list->count++] = number;
}

static void write_u8(writer *w, uint64_t byte)
{
    if (w->size == w->capacity) {
        w->capacity *= 2;
        w->bytes = memcpy(reference_allocate(w->p, w->capacity, 1), w->bytes, w->size);
    }
    w->bytes[w->size++] = (uint8_t)byte;
}

static void write_u64(writer *w, uint64_t value)
{
    for (unsigned shift = 0; shift < 64; shift += 8) {
        write_u8(w, value >> shift);
    }
}

static void write_num(writer *w, uint64_t value)
{
    for (unsigned shift = 56; shift > 0 && value > 0x7f; shift -= 7) {
        if (value >> shift != 0) {
            write_u8(w, value >> shift | 0x80);
        }
    }
    write_u8(w, value & 0x7f);
}

static void write_str(writer *w, ref_string string)
{
    write_num(w, string.size);
    for (size_t i = 0; i < string.size; i++) {
        write_u8(w, string.bytes[i]);
    }
}

static void write_id(writer *w, size_t tag, uint64_t id)
{
    if (w->new_id[tag][id] == 0) {
        w->new_id[tag][id] = ++w->last_id[tag];
    }
    write_num(w, w->new_id[tag][id]);
}

static void write_header(writer *w)
{
    const ref_profile *p = w->p;
    char line[64];
    snprintf(line, sizeof line, "Mercury deep profiler data version %u\n", p->version);
    for (const char *c = line; *c; c++) {
        write_u8(w, (uint8_t)*c);
    }
    write_str(w, p->program);
    write_u64(w, p->flags);
    write_u64(w, w->count[TAG_CSD]);
    write_u64(w, w->count[TAG_CSS]);
    write_u64(w, w->count[TAG_PD]);
    write_u64(w, w->count[TAG_PS]);
    write_num(w, p->ticks_per_second);
    write_num(w, p->instrument_quanta);
    write_num(w, p->user_quanta);
    write_num(w, p->call_seqs);
    write_id(w, TAG_PD, p->root);
}

static void write_css(writer *w, const ref_css *css)
{
    const ref_source *source = &w->whole->css[css->id];
    write_u8(w, css->kind);
    if (css->kind == CALL_NORMAL) {
        write_id(w, TAG_PS, css->callee);
        write_str(w, source->type_subst);
    }
#define WRITE(member, production, since, name)                                                     \
    if (w->p->version >= (since)) {                                                                \
        write_##production(w, source->member);                                                     \
    }
    REF_SITE_FIELDS(WRITE)
    write_str(w, css->goal_path);
}

static void write_csd(writer *w, const ref_csd *csd)
{
    uint64_t mask = w->zero_counters ? csd->mask : 0;
    for (size_t i = 0; i < COUNTERS; i++) {
        mask |= csd->counters[i] != 0 ? ref_counter_bits[i] : 0;
    }
    write_id(w, TAG_PD, csd->callee);
    write_num(w, mask);
    for (size_t i = 0; i < COUNTERS; i++) {
        if (mask & ref_counter_bits[i]) {
            write_num(w, csd->counters[i]);
        }
    }
}

static void write_ps(writer *w, const ref_ps *ps)
{
    write_u8(w, ps->label.kind);
    if (ps->label.kind == LABEL_COMPILER_MADE) {
        write_str(w, ps->label.type_name);
    }
    write_str(w, ps->label.module);
    write_str(w, ps->label.def_module);
    write_str(w, ps->label.name);
    write_num(w, ps->label.arity);
    write_num(w, ps->label.mode);
    write_str(w, w->whole->ps[ps->id].file);
    write_num(w, w->whole->ps[ps->id].line);
    write_u8(w, ps->in_interface);
    write_num(w, ps->csss.count);
    for (size_t i = 0; i < ps->csss.count; i++) {
        write_id(w, TAG_CSS, ps->csss.items[i]);
    }
    if (w->p->coverage == COVERAGE_NONE) {
        return;
    }
    write_num(w, ps->point_count);
    for (size_t i = 0; i < ps->point_count; i++) {
        write_str(w, ps->points[i].goal_path);
        write_num(w, ps->points[i].type);
        if (w->p->coverage == COVERAGE_STATIC) {
            write_num(w, ps->points[i].count);
        }
    }
}

static void write_pd(writer *w, const ref_pd *pd)
{
    write_id(w, TAG_PS, pd->ps);
    write_num(w, pd->slot_count);
    if (w->p->coverage == COVERAGE_DYNAMIC) {
        write_num(w, pd->coverage_counts.count);
        for (size_t i = 0; i < pd->coverage_counts.count; i++) {
            write_num(w, pd->coverage_counts.items[i]);
        }
    }
    for (const ref_slot *slot = pd->slots; slot < pd->slots + pd->slot_count; slot++) {
        write_u8(w, slot->kind);
        for (size_t i = 0; i < slot->csds.count; i++) {
            write_id(w, TAG_CSD, slot->csds.items[i]);
        }
        if (slot->kind != CALL_NORMAL || slot->csds.count == 0) {
            write_u8(w, 0);
        }
    }
}

static void write_record(writer *w, size_t tag, uint64_t id)
{
    write_u8(w, tag);
    write_id(w, tag, id);
    if (tag == TAG_CSS) {
        write_css(w, &w->p->csss[id - 1]);
    } else if (tag == TAG_CSD) {
        write_csd(w, &w->p->csds[id - 1]);
    } else if (tag == TAG_PS) {
        write_ps(w, &w->p->pss[id - 1]);
    } else {
        write_pd(w, &w->p->pds[id - 1]);
    }
}

static writer writer_of(ref_whole *whole)
{
    ref_profile *p = &whole->p;
    writer w = {.p = p,
                .whole = whole,
                .capacity = 2048,
                .count = {0, p->css_count, p->csd_count, p->ps_count, p->pd_count}};
    w.bytes = reference_allocate(p, w.capacity, 1);
    for (size_t tag = TAG_CSS; tag <= TAG_PD; tag++) {
        w.new_id[tag] = reference_allocate(p, w.count[tag] + 1, sizeof(uint64_t));
    }
    return w;
}

ref_string ref_encode_like(ref_whole *whole, const uint8_t *file)
{
    const ref_profile *p = &whole->p;
    writer w = writer_of(whole);
    w.zero_counters = true;
    for (size_t tag = TAG_CSS; tag <= TAG_PD; tag++) {
        for (size_t id = 1; id <= w.count[tag]; id++) {
            w.new_id[tag][id] = id;
        }
    }
    write_header(&w);
    for (size_t i = 0; i + 1 < p->starts.count; i++) {
        const uint8_t *at = file + p->starts.items[i];
        const uint8_t tag = *at++;
        const uint64_t id = tag != TAG_END ? ref_take_num(&at) : 0;
        if (tag == TAG_END) {
            write_u8(&w, TAG_END);
        } else {
            write_record(&w, tag, id);
        }
    }
    return (ref_string){w.bytes, w.size};
}

/* NOLINTNEXTLINE(misc-no-recursion): the inputs are small. */
static void write_context(writer *w, uint64_t id)
{
    const ref_pd *pd = &w->p->pds[id - 1];
    write_record(w, TAG_PD, id);
    for (const ref_slot *slot = pd->slots; slot < pd->slots + pd->slot_count; slot++) {
        for (size_t i = 0; i < slot->csds.count; i++) {
            const uint64_t callee = w->p->csds[slot->csds.items[i] - 1].callee;
            const bool is_new = w->new_id[TAG_PD][callee] == 0;
            write_record(w, TAG_CSD, slot->csds.items[i]);
            if (is_new) {
                write_context(w, callee);
            }
        }
    }
}

ref_string ref_encode_laid_out(ref_whole *whole, const uint64_t *pss)
{
    const ref_profile *p = &whole->p;
    writer w = writer_of(whole);
    write_header(&w);
    write_context(&w, p->root);
    for (size_t i = 0; i < p->ps_count; i++) {
        const ref_ps *ps = &p->pss[pss ? pss[i] - 1 : i];
        write_record(&w, TAG_PS, ps->id);
        for (size_t slot = 0; slot < ps->csss.count; slot++) {
            write_record(&w, TAG_CSS, ps->csss.items[slot]);
        }
    }
    return (ref_string){w.bytes, w.size};
}
