/* Gives tests/rules.py the reference checker's verdict, and a valid file's canonical form and
 * counts. Decoding each repaired file in Python would take ten times as long as repairing it. */
#include "reference/canonical.h"
#include "reference/rules.h"

#include <stdlib.h>
#include <string.h>

/* These numbers stand in place of a label's hash. tests/rules.py has the same ones. */
enum {
    PLACEHOLDER = 0,
    REMAINDER = 1
};

typedef struct {
    uint64_t *items;
    size_t count;
} numbers;

typedef struct {
    numbers calls;    /* Each CSD, by id, has its eight counters and its callee's label here. */
    numbers edges;    /* Each CSD, by id, has its caller and its callee here. */
    numbers labels;   /* Each PS, by id, has its label here. */
    numbers coverage; /* Each record with coverage counts has their number here, then the counts. */
} summary;

bool is_valid(const uint8_t *data, size_t size);
size_t canonical_form(const uint8_t *data, size_t size, uint8_t *out, size_t capacity);
bool summarize(const uint8_t *data, size_t size, summary *out);
void release_summary(summary *s);

/* An array is full when its count is 0 or a power of two. */
static void append(numbers *list, uint64_t value)
{
    if ((list->count & (list->count - 1)) == 0) {
        uint64_t *larger = realloc(list->items, (2 * list->count + 1) * sizeof value);
        if (!larger) {
            abort();
        }
        list->items = larger;
    }
    list->items[list->count++] = value;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t mix_string(uint64_t hash, ref_string string)
{
    for (size_t i = 0; i < string.size; i++) {
        hash = mix(hash, string.bytes[i]);
    }
    return mix(hash, 256);
}

static uint64_t label_key(const ref_label *label)
{
    if (ref_spells(label->module, "lost+found")) {
        const bool is_remainder = ref_spells(label->name, "placeholder_for_lost_calls") ||
                                  ref_spells(label->name, "placeholder_for_unaccounted_time");
        return is_remainder ? REMAINDER : PLACEHOLDER;
    }
    uint64_t hash = mix(mix(mix(3, label->kind), label->arity), label->mode);
    hash = mix_string(mix_string(hash, label->type_name), label->module);
    return mix_string(mix_string(hash, label->def_module), label->name);
}

static void add_ps(summary *out, const ref_profile *p, const ref_ps *ps)
{
    append(&out->labels, label_key(&ps->label));
    if (p->coverage == COVERAGE_STATIC && ps->point_count > 0) {
        append(&out->coverage, ps->point_count);
        for (size_t i = 0; i < ps->point_count; i++) {
            append(&out->coverage, ps->points[i].count);
        }
    }
}

static void add_csd(summary *out, const ref_profile *p, const ref_csd *csd)
{
    for (size_t i = 0; i < COUNTERS; i++) {
        append(&out->calls, csd->counters[i]);
    }
    append(&out->calls, out->labels.items[p->pds[csd->callee - 1].ps - 1]);
    append(&out->edges, 0); /* The caller is filled in from its PD. */
    append(&out->edges, csd->callee);
}

static void add_pd(summary *out, const ref_pd *pd)
{
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
            out->edges.items[2 * (pd->slots[slot].csds.items[i] - 1)] = pd->id;
        }
    }
    if (pd->coverage_counts.count > 0) {
        append(&out->coverage, pd->coverage_counts.count);
    }
    for (size_t i = 0; i < pd->coverage_counts.count; i++) {
        append(&out->coverage, pd->coverage_counts.items[i]);
    }
}

bool is_valid(const uint8_t *data, size_t size)
{
    ref_profile p = {0};
    const bool valid = reference_decode(&p, data, size) && ref_rules_ok(&p);
    reference_release(&p);
    return valid;
}

/* Returns the size of the form, and copies it if it fits. That is 0 if the file is not valid, or if
 * the reference gives up its search. */
size_t canonical_form(const uint8_t *data, size_t size, uint8_t *out, size_t capacity)
{
    ref_whole whole = {0};
    ref_string form = {0};
    if (reference_decode(&whole.p, data, size) && ref_rules_ok(&whole.p)) {
        ref_read_sources(&whole, data);
        form = ref_canonical(&whole);
    }
    if (form.size > 0 && form.size <= capacity) {
        memcpy(out, form.bytes, form.size);
    }
    reference_release(&whole.p);
    return form.size;
}

/* Returns whether the file is valid, and fills the zeroed summary only if it is. */
bool summarize(const uint8_t *data, size_t size, summary *out)
{
    ref_profile p = {0};
    const bool valid = reference_decode(&p, data, size) && ref_rules_ok(&p);
    for (size_t i = 0; valid && i < p.ps_count; i++) {
        add_ps(out, &p, &p.pss[i]);
    }
    for (size_t i = 0; valid && i < p.csd_count; i++) {
        add_csd(out, &p, &p.csds[i]);
    }
    for (size_t i = 0; valid && i < p.pd_count; i++) {
        add_pd(out, &p.pds[i]);
    }
    reference_release(&p);
    return valid;
}

void release_summary(summary *s)
{
    free(s->calls.items);
    free(s->edges.items);
    free(s->labels.items);
    free(s->coverage.items);
}
