#include "shrink_steps.h"

#include <stdio.h>

enum {
    SHORT_STRING = 32
};

typedef struct {
    ref_profile *p;
    dd_range range;
    ref_dropped dropped;
    uint64_t *owner;   /* By CSD: the PD that lists it. */
    uint64_t *site;    /* By CSD: the CSS of its slot. */
    uint64_t *arrival; /* By PD: the CSD by which the runtime's search first comes to it. */
} plan;

static bool in_range(dd_range range, uint64_t index)
{
    return index >= range.start && index < range.end;
}

/* NOLINTNEXTLINE(misc-no-recursion): the inputs are small. */
static void visit(plan *s, const ref_pd *pd)
{
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
            const ref_csd *csd = &s->p->csds[pd->slots[slot].csds.items[i] - 1];
            s->owner[csd->id] = pd->id;
            s->site[csd->id] = s->p->pss[pd->ps - 1].csss.items[slot];
            if (s->arrival[csd->callee] == 0) {
                s->arrival[csd->callee] = csd->id;
                visit(s, &s->p->pds[csd->callee - 1]);
            }
        }
    }
}

/* It is 0 for the root. */
static uint64_t parent_of(const plan *s, uint64_t pd)
{
    return s->owner[s->arrival[pd]];
}

static void drop_calls_of_dropped_pds(plan *s)
{
    const bool *pds = s->dropped.of[TAG_PD];
    for (const ref_csd *csd = s->p->csds; csd < s->p->csds + s->p->csd_count; csd++) {
        s->dropped.of[TAG_CSD][csd->id] = pds[csd->callee] || pds[s->owner[csd->id]];
    }
}

static size_t drop_pds(plan *s)
{
    bool *dropped = s->dropped.of[TAG_PD];
    for (uint64_t pd = 1; pd <= s->p->pd_count; pd++) {
        dropped[pd] = pd != s->p->root;
    }
    for (uint64_t pd = 1; pd <= s->p->pd_count; pd++) {
        for (uint64_t up = pd; up != 0 && !in_range(s->range, pd); up = parent_of(s, up)) {
            dropped[up] = false;
        }
    }
    drop_calls_of_dropped_pds(s);
    return s->p->pd_count + 1;
}

/* The PDs between the root and the range's first go, if they lead to no other. */
static size_t drop_callers(plan *s)
{
    ref_profile *p = s->p;
    uint64_t top = s->range.start;
    bool is_chain = true;
    for (; parent_of(s, top) != 0 && parent_of(s, top) != p->root; top = parent_of(s, top)) {
        for (uint64_t pd = 1; pd <= p->pd_count; pd++) {
            is_chain &= pd == top || parent_of(s, pd) != parent_of(s, top);
        }
    }
    for (uint64_t pd = s->range.start; is_chain && pd != top; pd = parent_of(s, pd)) {
        s->dropped.of[TAG_PD][parent_of(s, pd)] = true;
    }
    drop_calls_of_dropped_pds(s);
    const uint64_t call = s->arrival[s->range.start];
    const ref_numbers calls = p->pds[p->root - 1].slots[0].csds;
    s->dropped.of[TAG_CSD][call] = false;
    for (size_t i = 0; is_chain && i < calls.count; i++) {
        calls.items[i] = calls.items[i] == s->arrival[top] ? call : calls.items[i];
    }
    return p->pd_count + 1;
}

static size_t drop_csds(plan *s)
{
    for (const ref_csd *csd = s->p->csds; csd < s->p->csds + s->p->csd_count; csd++) {
        s->dropped.of[TAG_CSD][csd->id] =
            in_range(s->range, csd->id) && s->arrival[csd->callee] != csd->id;
    }
    return s->p->csd_count + 1;
}

static size_t drop_pss(plan *s)
{
    const ref_profile *p = s->p;
    bool *dropped = s->dropped.of[TAG_PS];
    for (uint64_t ps = 1; ps <= p->ps_count; ps++) {
        dropped[ps] = in_range(s->range, ps);
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        dropped[p->pds[i].ps] = false;
    }
    for (const ref_ps *ps = p->pss; ps < p->pss + p->ps_count; ps++) {
        for (size_t i = 0; i < ps->csss.count; i++) {
            const ref_css *css = &p->csss[ps->csss.items[i] - 1];
            s->dropped.of[TAG_CSS][css->id] = dropped[ps->id] || dropped[css->callee];
        }
    }
    return p->ps_count + 1;
}

static size_t drop_csss(plan *s)
{
    const ref_profile *p = s->p;
    const uint64_t roots = p->pss[p->pds[p->root - 1].ps - 1].csss.items[0];
    for (uint64_t css = 1; css <= p->css_count; css++) {
        s->dropped.of[TAG_CSS][css] = in_range(s->range, css) && css != roots;
    }
    for (size_t csd = 1; csd <= p->csd_count; csd++) {
        s->dropped.of[TAG_CSS][s->site[csd]] = false;
    }
    return p->css_count + 1;
}

static void remove_item(void *items, size_t *count, size_t index, size_t item_size)
{
    uint8_t *at = (uint8_t *)items + index * item_size;
    memmove(at, at + item_size, (--*count - index) * item_size);
}

#define REMOVE(items, count, index) remove_item(items, &(count), index, sizeof *(items))

/* The points are counted in the order of the file, into which their goal paths point. */
static size_t drop_points(plan *s)
{
    ref_profile *p = s->p;
    size_t *first = reference_allocate(p, p->ps_count, sizeof *first);
    size_t total = 0;
    for (size_t i = 0; i < p->ps_count; i++) {
        total += p->pss[i].point_count;
        for (const ref_ps *ps = p->pss; ps < p->pss + p->ps_count; ps++) {
            first[i] += ps->label.name.bytes < p->pss[i].label.name.bytes ? ps->point_count : 0;
        }
    }
    for (ref_pd *pd = p->pds; pd < p->pds + p->pd_count; pd++) {
        for (size_t i = pd->coverage_counts.count; i-- > 0;) {
            if (in_range(s->range, first[pd->ps - 1] + i)) {
                REMOVE(pd->coverage_counts.items, pd->coverage_counts.count, i);
            }
        }
    }
    for (ref_ps *ps = p->pss; ps < p->pss + p->ps_count; ps++) {
        for (size_t i = ps->point_count; i-- > 0;) {
            if (in_range(s->range, first[ps->id - 1] + i)) {
                REMOVE(ps->points, ps->point_count, i);
            }
        }
    }
    return total;
}

static void remove_dropped(ref_numbers *ids, const bool *dropped)
{
    for (size_t i = ids->count; i-- > 0;) {
        if (dropped[ids->items[i]]) {
            REMOVE(ids->items, ids->count, i);
        }
    }
}

static void mend_lists_and_sums(plan *s)
{
    ref_profile *p = s->p;
    for (ref_pd *pd = p->pds; pd < p->pds + p->pd_count; pd++) {
        for (size_t slot = pd->slot_count; slot-- > 0;) {
            remove_dropped(&pd->slots[slot].csds, s->dropped.of[TAG_CSD]);
            if (s->dropped.of[TAG_CSS][p->pss[pd->ps - 1].csss.items[slot]]) {
                REMOVE(pd->slots, pd->slot_count, slot);
            }
        }
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        remove_dropped(&p->pss[i].csss, s->dropped.of[TAG_CSS]);
    }
    for (const ref_csd *csd = p->csds; csd < p->csds + p->csd_count; csd++) {
        if (s->dropped.of[TAG_CSD][csd->id]) {
            p->call_seqs = (p->call_seqs - csd->counters[CALL_SEQS]) % TWO_TO_THE_32;
            p->user_quanta -= csd->counters[QUANTA];
        }
    }
}

static size_t drop_records(dd_bytes file, ref_whole *whole, shrink_step step, dd_range range,
                           buffer *out)
{
    static size_t (*const steps[])(plan *) = {drop_pds, drop_callers, drop_csds,
                                              drop_pss, drop_csss,    drop_points};
    ref_profile *p = &whole->p;
    plan s = {.p = p,
              .range = range,
              .owner = reference_allocate(p, p->csd_count + 1, sizeof(uint64_t)),
              .site = reference_allocate(p, p->csd_count + 1, sizeof(uint64_t)),
              .arrival = reference_allocate(p, p->pd_count + 1, sizeof(uint64_t))};
    for (size_t tag = TAG_CSS; tag <= TAG_PD; tag++) {
        s.dropped.of[tag] = reference_allocate(p, p->starts.count, sizeof(bool));
    }
    visit(&s, &p->pds[p->root - 1]);
    const size_t count = steps[step](&s);
    mend_lists_and_sums(&s);
    append(out, bytes_in(ref_encode_like(whole, file.data, s.dropped)));
    return count;
}

static ref_string string_at(const ref_profile *p, size_t nth)
{
    return nth == 0 ? p->program : p->strings[nth - 1];
}

static bool is_public(ref_string s)
{
    size_t digits = 0;
    for (size_t i = 0; i < s.size; i++) {
        digits += s.bytes[i] >= '0' && s.bytes[i] <= '9';
    }
    return s.size == 0 || ref_spells(s, "Mercury runtime") ||
           (s.bytes[0] == 'x' && digits == s.size - 1 && digits <= 4);
}

static bool becomes_empty(const ref_whole *whole, ref_string s)
{
    const ref_profile *p = &whole->p;
    bool does = false;
    for (const ref_css *css = p->csss; css < p->csss + p->css_count; css++) {
        does |= s.bytes == css->goal_path.bytes || s.bytes == whole->css[css->id].type_subst.bytes;
    }
    for (const ref_ps *ps = p->pss; ps < p->pss + p->ps_count; ps++) {
        for (size_t i = 0; i < ps->point_count; i++) {
            does |= s.bytes == ps->points[i].goal_path.bytes;
        }
    }
    return does;
}

static size_t length_of_number(size_t number)
{
    return number < 1 << 7 ? 1 : number < 1 << 14 ? 2 : number < 1 << 21 ? 3 : 4;
}

static void append_string(buffer *out, dd_bytes text)
{
    for (size_t left = length_of_number(text.size); left-- > 0;) {
        const uint8_t group = (uint8_t)((text.size >> 7 * left & 0x7f) | (left > 0 ? 0x80 : 0));
        append(out, (dd_bytes){&group, 1});
    }
    append(out, text);
}

static void append_replaced(buffer *out, const ref_whole *whole, ref_string s, dd_range range)
{
    size_t first = 0;
    while (!ref_same_string(string_at(&whole->p, first), s)) {
        first++;
    }
    char name[8];
    snprintf(name, sizeof name, "x%zu", first % 10000);
    append_string(out, !in_range(range, first) || is_public(s)
                           ? bytes_in(s)
                           : dd_bytes_of(becomes_empty(whole, s) ? "" : name));
}

static void append_shortened(buffer *out, ref_profile *p, ref_string s, dd_range range,
                             size_t *items)
{
    uint8_t *kept = reference_allocate(p, s.size, 1);
    size_t size = 0;
    for (size_t i = 0; i < s.size; i++) {
        if (i < SHORT_STRING || !in_range(range, (*items)++)) {
            kept[size++] = s.bytes[i];
        }
    }
    append_string(out, (dd_bytes){kept, size});
}

static size_t edit_strings(dd_bytes file, ref_whole *whole, shrink_step step, dd_range range,
                           buffer *out)
{
    ref_profile *p = &whole->p;
    size_t items = 0;
    size_t copied = 0;
    for (size_t nth = 0; nth <= p->string_count; nth++) {
        const ref_string s = string_at(p, nth);
        const size_t offset = (size_t)(s.bytes - file.data);
        append(out, dd_slice(file, copied, offset - length_of_number(s.size)));
        copied = offset + s.size;
        if (step == REPLACE_STRINGS) {
            append_replaced(out, whole, s, range);
            items++;
        } else {
            append_shortened(out, p, s, range, &items);
        }
    }
    append(out, dd_after(file, copied));
    return items;
}

/* Returns 0 if no printable character starts there. */
static size_t character_size(dd_bytes file, size_t at)
{
    for (size_t size = 1; size <= 4 && at + size <= file.size && file.data[at] >= ' '; size++) {
        if (ref_is_utf8((ref_string){file.data + at, size})) {
            return size;
        }
    }
    return 0;
}

/* By byte: whether it is in a private string, or else among three printable ones in a row. */
static const bool *suspects(dd_bytes file, ref_profile *p)
{
    bool *is = reference_allocate(p, file.size + 1, sizeof *is);
    for (size_t start = strlen("Mercury deep profiler data version 9\n"); start < file.size;) {
        size_t end = start;
        while (character_size(file, end) > 0) {
            end += character_size(file, end);
        }
        memset(is + start, end - start >= 3, end - start);
        start = end + 1;
    }
    for (size_t nth = 0; nth <= p->string_count; nth++) {
        const ref_string s = string_at(p, nth);
        memset(is + (s.bytes - file.data), !is_public(s), s.size);
    }
    return is;
}

static bool tells_something(uint8_t byte)
{
    return byte >= ' ' && byte != 'x';
}

static size_t overwrite_text(dd_bytes file, ref_profile *p, dd_range range, buffer *out)
{
    const bool *is_suspect = suspects(file, p);
    size_t items = 0;
    append(out, file);
    for (size_t i = 0; i < file.size; i++) {
        if (is_suspect[i] && tells_something(file.data[i]) && in_range(range, items++)) {
            out->data[i] = 'x';
        }
    }
    return items;
}

size_t take_step(dd_bytes file, ref_whole *whole, shrink_step step, dd_range range, buffer *out)
{
    if (step == DROP_BYTES) {
        append(out, file);
        return 0;
    }
    return step < REPLACE_STRINGS  ? drop_records(file, whole, step, range, out)
           : step < OVERWRITE_TEXT ? edit_strings(file, whole, step, range, out)
                                   : overwrite_text(file, &whole->p, range, out);
}

void list_text(dd_bytes file, ref_profile *p, buffer *out)
{
    const bool *is_suspect = suspects(file, p);
    bool tells = false;
    for (size_t start = 0, at = 0; at <= file.size; at++) {
        if (is_suspect[at]) {
            tells |= tells_something(file.data[at]);
            continue;
        }
        if (tells) {
            append(out, dd_slice(file, start, at));
            append(out, (dd_bytes){(const uint8_t *)"", 1});
        }
        tells = false;
        start = at + 1;
    }
}
