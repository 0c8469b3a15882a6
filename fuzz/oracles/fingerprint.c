/* Each procedure and node is hashed with what it calls, a few times over, and the hashes are added
 * up. None of the canonical form's code takes part. */
#include "generators/respell.h"

enum {
    ROUNDS = 4
};

static uint64_t with(uint64_t hash, uint64_t word)
{
    return dd_random_bits(&(dd_random){hash * 3 + word});
}

static uint64_t with_text(uint64_t hash, dd_bytes text)
{
    return with(hash, seed_from(text));
}

static uint64_t hash_proc(const dd_profile *p, const dd_ps_row *proc, const uint64_t *procs)
{
    const dd_label *l = &proc->label;
    uint64_t h = with_text(
        with_text(with_text(with_text(l->kind, l->type_name), l->module), l->def_module), l->name);
    h = with(with(with(with(with_text(h, proc->file), l->arity), l->mode), proc->line),
             proc->in_interface);
    for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
        const dd_css *site = dd_css_of(p, proc, slot);
        h = with(with(with(h, site->kind), site->line), procs[site->callee]);
        h = with_text(with_text(with_text(h, site->type_subst), dd_file_of(proc, site)),
                      site->goal_path);
    }
    for (uint32_t i = proc->points.first; i < dd_run_end(proc->points); i++) {
        h = with(with(with_text(h, p->points[i].goal_path), p->points[i].type), p->points[i].count);
    }
    return h;
}

static uint64_t hash_node(const dd_profile *p, uint32_t pd, const uint64_t *procs,
                          const uint64_t *nodes)
{
    uint64_t h = procs[p->pd[pd].ps];
    for (uint32_t i = 0; i < dd_shape_of(p, pd)->point_count; i++) {
        h = with(h, dd_coverage_count(p, pd, i));
    }
    for (uint32_t call = p->pd[pd].entries.first; call < dd_run_end(p->pd[pd].entries); call++) {
        uint64_t edge = with(p->entries[call].slot, nodes[dd_callee_at(p, call)]);
        for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
            edge = with(edge, dd_counters_at(p, call).of[i]);
        }
        h += edge;
    }
    return with(h, 1);
}

uint64_t fingerprint(dd_bytes file)
{
    dd_profile *p = NULL;
    REQUIRE(dd_load(file, &p, NULL, NULL) == DD_OK);
    const size_t procs = (size_t)dd_last(p, DD_PS) + 1;
    const size_t count = procs + dd_last(p, DD_PD) + 1;
    uint64_t *hashes = calloc(2 * count, sizeof *hashes);
    REQUIRE(hashes != NULL);
    const dd_header *h = &p->header;
    uint64_t sum = with(
        with(with(with_text(h->version, h->program), h->flags), h->ticks_per_second), h->call_seqs);
    sum = with(with(sum, h->instrument_quanta), h->user_quanta);
    for (size_t round = 0; round < ROUNDS; round++) {
        const uint64_t *before = hashes + round % 2 * count;
        uint64_t *now = hashes + (round + 1) % 2 * count;
        for (size_t id = 1; id < procs; id++) {
            sum += now[id] = hash_proc(p, &p->ps[id], before);
        }
        for (size_t id = 1; procs + id < count; id++) {
            sum += now[procs + id] = hash_node(p, (uint32_t)id, before, before + procs);
        }
    }
    free(hashes);
    dd_profile_free(p);
    return sum;
}
