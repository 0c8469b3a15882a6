#include "check/proof.h"

#include "check/rules.h"
#include "data/gaps.h"
#include "data/label.h"

enum {
    SMALLEST_PS = 11
};

typedef struct {
    dd_proof proof;
    const uint64_t *sizes;
    size_t *offsets;  /* By PS. */
    uint32_t *owners; /* By CSS. */
    uint32_t ps_count;
    uint32_t last_css;
    uint32_t owner; /* The last PS, */
    dd_run sites;   /* and the slots of its CSSs that are still to come. */
} prover;

static bool is_root(const prover *p, const dd_ps *ps, dd_sketch sketch)
{
    return dd_is_root_label(&ps->label) && sketch.slots.count == 1 &&
           p->proof.slots[sketch.slots.first] == DD_CALLBACK;
}

static bool fits_sketch(const prover *p, const dd_ps *ps, dd_sketch sketch)
{
    const bool counted = dd_coverage_of(&p->proof.checker->header) == DD_COVERAGE_BY_PD;
    return sketch.slots.first == 0 || (ps->site_count == sketch.slots.count &&
                                       (!counted || ps->point_count == sketch.point_count));
}

static bool take_ps(prover *p, const dd_record *record)
{
    const dd_ps *ps = &record->ps;
    if (p->sites.count > 0 || record->id - 1 >= p->sizes[DD_PS] || p->offsets[record->id] != 0 ||
        ps->site_count > p->sizes[DD_CSS] - p->last_css) {
        return false;
    }
    const dd_sketch sketch = p->proof.sketches[record->id];
    bool fits = fits_sketch(p, ps, sketch) &&
                (record->id != p->proof.procs[DD_FIRST_NODE] || is_root(p, ps, sketch));
    for (size_t i = 0; i < ps->site_count; i++) {
        fits &= ps->sites[i] == p->last_css + i + 1;
    }
    p->offsets[record->id] = record->place.offset;
    p->ps_count++;
    p->owner = (uint32_t)record->id;
    p->sites = (dd_run){sketch.slots.first, (uint32_t)ps->site_count};
    return fits;
}

static bool take_css(prover *p, const dd_record *record)
{
    const dd_css *css = &record->css;
    if (p->sites.count == 0 || record->id != ++p->last_css ||
        (css->kind == DD_NORMAL && css->callee - 1 >= p->sizes[DD_PS])) {
        return false;
    }
    p->owners[record->id] = p->owner;
    p->sites.count--;
    if (p->sites.first == 0) {
        return true;
    }
    const dd_slot slot = p->proof.slots[p->sites.first++];
    return slot == css->kind || (css->kind == DD_NORMAL && slot == css->callee << DD_KIND_BITS);
}

static bool take_statics(prover *p)
{
    dd_checker *c = p->proof.checker;
    dd_reader reader = dd_reader_for(c->task, c->input, &c->header, (dd_gaps){0});
    reader.offset = p->proof.offset;
    reader.stage = "checking";
    dd_record record;
    while (dd_next_record(&reader, &record)) {
        if (!(record.kind == DD_CSS  ? take_css(p, &record)
              : record.kind == DD_PS ? take_ps(p, &record)
                                     : record.kind == DD_END)) {
            return false;
        }
        dd_check_fields(c, &record);
        if (p->proof.profile != NULL) {
            dd_store(c->task, p->proof.profile, &record);
        }
    }
    return !reader.failed && p->ps_count == p->sizes[DD_PS] && p->last_css == p->sizes[DD_CSS] &&
           p->sites.count == 0;
}

static size_t procedure_offset(const void *context, dd_kind kind, uint64_t id)
{
    const prover *p = context;
    const uint64_t node = kind == DD_CSD ? p->proof.callees[id] : id;
    return p->offsets[kind == DD_PS ? id : kind == DD_CSS ? p->owners[id] : p->proof.procs[node]];
}

/* The tables take their lengths from the header, so the file must be able to fill them. */
static bool sizes_are_backed(const dd_checker *c)
{
    size_t left = c->input.size;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        const size_t least = kind == DD_PS ? SMALLEST_PS : DD_SMALLEST_RECORD;
        const size_t most = kind == DD_PS ? UINT32_MAX >> DD_KIND_BITS : DD_MAX_RECORDS;
        if (c->header.sizes[kind] >= dd_min(left / least, most)) {
            return false;
        }
        left -= (size_t)c->header.sizes[kind] * least;
    }
    return true;
}

static prover prover_for(dd_checker *c, dd_profile *profile)
{
    const uint64_t *sizes = c->header.sizes;
    const size_t procs = (size_t)sizes[DD_PS] + 1;
    return (prover){
        .proof = {.checker = c,
                  .profile = profile,
                  .offset = c->header.size,
                  .sketches = dd_alloc(c->task, procs, sizeof(dd_sketch)),
                  .procs = dd_grow(c->task, NULL, (size_t)sizes[DD_PD] + 1, sizeof(uint32_t)),
                  .callees = dd_grow(c->task, NULL, (size_t)sizes[DD_CSD] + 1, sizeof(uint32_t))},
        .sizes = sizes,
        .offsets = dd_alloc(c->task, procs, sizeof(size_t)),
        .owners = dd_grow(c->task, NULL, (size_t)sizes[DD_CSS] + 1, sizeof(uint32_t))};
}

bool dd_prove(dd_checker *checker, dd_profile *profile)
{
    if (checker->header.root != DD_FIRST_NODE || !sizes_are_backed(checker)) {
        return false;
    }
    prover p = prover_for(checker, profile);
    if (profile != NULL) {
        dd_expect_records(checker->task, profile, p.sizes);
    }
    dd_check_header(checker);
    const bool proved = dd_prove_graph(&p.proof) && take_statics(&p) && !checker->needs_index;
    if (proved) {
        dd_check_totals(checker);
        dd_check_labels(checker);
        dd_name_findings(checker, procedure_offset, &p);
    }
    void *const blocks[] = {p.proof.sketches, p.proof.slots, p.proof.procs,
                            p.proof.callees,  p.offsets,     p.owners};
    for (size_t i = 0; i < DD_COUNT_OF(blocks); i++) {
        dd_free(blocks[i]);
    }
    return proved;
}
