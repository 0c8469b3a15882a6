/* Writes a model with ids, an order and a spelling of its own choosing. */
#include "data/encoder.h"
#include "data/writer.h"
#include "synth/mutate.h"

typedef struct {
    dd_task *task;
    dd_profile *profile;
    dd_random *random;
    dd_ref *order;
    uint32_t count;
    uint32_t *new_id[DD_KIND_COUNT];
    uint32_t last_id[DD_KIND_COUNT];
} plan;

static void shuffle(dd_random *random, void *items, size_t size, uint32_t count)
{
    uint8_t *bytes = items;
    uint8_t spare[sizeof(dd_slot_entry)];
    for (size_t i = 1; i < count; i++) {
        uint8_t *other = bytes + size * dd_below(random, (uint32_t)i + 1);
        memcpy(spare, other, size);
        memmove(other, bytes + size * i, size);
        memcpy(bytes + size * i, spare, size);
    }
}

/* Returns whether this is the first mention. */
static bool mention(plan *p, dd_kind kind, uint64_t id)
{
    const bool first = p->new_id[kind][id] == 0;
    p->new_id[kind][id] = first ? ++p->last_id[kind] : p->new_id[kind][id];
    return first;
}

static void plan_record(plan *p, dd_kind kind, uint32_t id)
{
    mention(p, kind, id);
    p->order = dd_grow(p->task, p->order, (size_t)p->count + 1, sizeof *p->order);
    p->order[p->count++] = dd_ref_to(kind, id);
}

static void plan_graph(plan *p)
{
    const dd_profile *profile = p->profile;
    uint32_t *stack = dd_alloc(p->task, (size_t)profile->used.entries + 1, sizeof *stack);
    size_t depth = 0;
    for (uint32_t node = dd_root(profile); node != 0;) {
        const dd_run calls = profile->pd[node].entries;
        plan_record(p, DD_PD, node);
        mention(p, DD_PS, profile->pd[node].ps);
        for (uint32_t i = 0; i < calls.count; i++) {
            mention(p, DD_CSD, profile->entries[calls.first + i].csd);
            stack[depth++] = profile->entries[dd_run_end(calls) - 1 - i].csd;
        }
        for (node = 0; node == 0 && depth > 0;) {
            const uint32_t edge = stack[--depth];
            plan_record(p, DD_CSD, edge);
            node = mention(p, DD_PD, profile->callee[edge]) ? profile->callee[edge] : 0;
        }
    }
}

static void plan_statics(plan *p)
{
    for (uint32_t id = 1; id <= dd_last(p->profile, DD_PS); id++) {
        const dd_ps_row *proc = &p->profile->ps[id];
        plan_record(p, DD_PS, id);
        for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
            const dd_css *site = dd_css_of(p->profile, proc, slot);
            plan_record(p, DD_CSS, p->profile->css_ids[proc->csss.first + slot]);
            if (site->kind == DD_NORMAL) {
                mention(p, DD_PS, site->callee);
            }
        }
    }
}

static void scramble_model(dd_profile *profile, dd_random *random)
{
    for (uint32_t id = 1; id <= dd_last(profile, DD_PD); id++) {
        const dd_run calls = profile->pd[id].entries;
        for (uint32_t from = calls.first, to = from; from < dd_run_end(calls); from = to) {
            while (++to < dd_run_end(calls) &&
                   profile->entries[to].slot == profile->entries[from].slot) {
            }
            shuffle(random, profile->entries + from, sizeof(dd_slot_entry), to - from);
        }
    }
    for (uint32_t id = 1; id <= dd_last(profile, DD_PS); id++) {
        const dd_ps_row *proc = &profile->ps[id];
        for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
            dd_css *site = dd_css_of(profile, proc, slot);
            if (dd_same_bytes(dd_file_of(proc, site), proc->file)) {
                site->file = dd_chance(random, 50) ? proc->file : dd_bytes_of("");
            }
        }
    }
}

static void scramble_plan(plan *p)
{
    shuffle(p->random, p->order, sizeof *p->order, p->count);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        uint32_t *ids = dd_alloc(p->task, (size_t)p->last_id[kind] + 1, sizeof *ids);
        for (uint32_t id = 1; id <= p->last_id[kind]; id++) {
            ids[id] = id;
        }
        shuffle(p->random, ids + 1, sizeof *ids, p->last_id[kind]);
        for (uint32_t id = 1; id <= dd_last(p->profile, kind); id++) {
            p->new_id[kind][id] = ids[p->new_id[kind][id]];
        }
    }
}

static dd_header header_for(const plan *p, bool mend_sums)
{
    dd_header header = p->profile->header;
    uint64_t call_seqs = 0;
    uint64_t quanta = 0;
    for (uint32_t id = 1; id <= dd_last(p->profile, DD_CSD); id++) {
        const dd_counters counters = dd_counters_of(p->profile, id);
        call_seqs += p->new_id[DD_CSD][id] != 0 ? counters.of[DD_CALL_SEQS] : 0;
        quanta += p->new_id[DD_CSD][id] != 0 ? counters.of[DD_QUANTA] : 0;
    }
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        header.sizes[kind] = p->last_id[kind];
    }
    header.root = p->new_id[DD_PD][header.root];
    header.call_seqs = mend_sums && !dd_total_fits(&header, call_seqs)
                           ? call_seqs & dd_most_total(&header)
                           : header.call_seqs;
    header.user_quanta = mend_sums ? quanta : header.user_quanta;
    return header;
}

static void renumber(const plan *p, dd_fetcher *fetcher, dd_record *record)
{
    record->id = p->new_id[record->kind][record->id];
    if (record->kind == DD_CSD) {
        record->csd.callee = p->new_id[DD_PD][record->csd.callee];
    } else if (record->kind == DD_CSS) {
        record->css.callee = p->new_id[DD_PS][record->css.callee];
    } else if (record->kind == DD_PS) {
        for (size_t i = 0; i < record->ps.site_count; i++) {
            fetcher->numbers[i] = p->new_id[DD_CSS][fetcher->numbers[i]];
        }
    } else {
        record->pd.ps = p->new_id[DD_PS][record->pd.ps];
        for (size_t i = 0; i < record->pd.entry_count; i++) {
            fetcher->entries[i].csd = p->new_id[DD_CSD][fetcher->entries[i].csd];
        }
    }
}

/* Pads the record's id, or has a CSD write out a counter even if that is 0. */
static void append_oddly(dd_output *out, const dd_header *header, dd_record *record,
                         dd_random *random)
{
    if (record->kind == DD_CSD && dd_chance(random, 50)) {
        record->csd.mask |= DD_ANY_OF(random, dd_counter_bits);
        dd_append_record(out, header, record);
        return;
    }
    dd_output plain = {.task = out->task};
    dd_append_record(&plain, header, record);
    dd_append_byte(out, (uint8_t)record->kind);
    dd_append_byte(out, 0x80);
    dd_append(out, dd_after(dd_gathered(&plain), 1));
    dd_free(plain.data);
}

void dd_append_spelled(dd_output *out, dd_profile *profile, dd_spelling how, dd_random *random)
{
    dd_task *task = out->task;
    plan p = {.task = task, .profile = profile, .random = random};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        p.new_id[kind] = dd_alloc(task, (size_t)dd_last(profile, kind) + 1, sizeof(uint32_t));
    }
    if (how.scrambled) {
        scramble_model(profile, random);
    }
    plan_graph(&p);
    plan_statics(&p);
    if (how.scrambled) {
        scramble_plan(&p);
    }
    const dd_header header = header_for(&p, how.mend_sums);
    dd_fetcher fetcher = {.task = task, .profile = profile};
    dd_append_header(out, &header);
    for (uint32_t i = 0; i < p.count; i++) {
        dd_record record;
        dd_fetch(&fetcher, p.order[i], &record);
        renumber(&p, &fetcher, &record);
        if (how.scrambled && dd_chance(random, 3)) {
            append_oddly(out, &header, &record, random);
        } else {
            dd_append_record(out, &header, &record);
        }
        dd_tick(task, "writing", i, p.count);
    }
    if (how.scrambled && dd_chance(random, 20)) {
        dd_append_byte(out, DD_END);
    }
}
