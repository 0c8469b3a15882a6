#include "report/kin.h"

#include "base/hash.h"
#include "base/sort.h"
#include "data/label.h"

static int compare_families(const void *context, uint32_t a, uint32_t b)
{
    const dd_relative *x = (const dd_relative *)context + a;
    const dd_relative *y = (const dd_relative *)context + b;
    int order = dd_compare_numbers(dd_is_made_up(&x->origin), dd_is_made_up(&y->origin));
    if (order == 0 && !dd_is_made_up(&x->origin)) {
        return dd_compare_labels(&x->ps->label, &y->ps->label);
    }
    order = order != 0 ? order : dd_compare_bytes(x->ps->label.module, y->ps->label.module);
    order = order != 0 ? order : dd_compare_bytes(x->origin.source, y->origin.source);
    return order != 0 ? order : dd_compare_numbers(x->origin.lambda, y->origin.lambda);
}

static void number_families(dd_task *task, const dd_kin *kin)
{
    uint32_t *order = dd_sorted_range(task, 0, kin->count, compare_families, kin->all);
    for (uint32_t i = 0, family = 0; i < kin->count; i++) {
        family += i > 0 && compare_families(kin->all, order[i - 1], order[i]) != 0;
        kin->all[order[i]].family = family;
    }
    dd_free(order);
}

/* `seen` is by family, and all 0 before and after. */
static void rank_calls(const dd_kin *kin, uint32_t first, uint32_t *seen)
{
    for (uint32_t i = first; i < kin->call_count; i++) {
        kin->calls[i].nth = seen[kin->all[kin->calls[i].callee].family]++;
    }
    for (uint32_t i = first; i < kin->call_count; i++) {
        kin->calls[i].alike = seen[kin->all[kin->calls[i].callee].family];
    }
    for (uint32_t i = first; i < kin->call_count; i++) {
        seen[kin->all[kin->calls[i].callee].family] = 0;
    }
}

/* Returns a hash of all that the profile says of the procedure's code, as it is spelled.
 * `spellings` has the hash of each label. */
static uint64_t read_sites(dd_task *task, dd_kin *kin, uint32_t index, const uint64_t *spellings)
{
    const size_t build = dd_build_of(kin, index);
    dd_relative *r = &kin->all[index];
    uint64_t code = dd_hash_number(spellings[index], r->ps->line);
    r->body = r->ps->label.arity;
    for (uint32_t slot = 0; slot < r->ps->csss.count; slot++) {
        const dd_css *site = dd_css_of(kin->profiles[build], r->ps, slot);
        r->body = dd_hash_number(r->body, site->kind);
        code = dd_hash_number(code, site->line);
        if (site->kind != DD_NORMAL || site->callee == 0) {
            continue;
        }
        const uint32_t callee = dd_kin_index(kin, build, site->callee);
        r->body = dd_hash_number(r->body, kin->all[callee].family);
        code = dd_hash_number(code, spellings[callee]);
        if (callee != index && dd_is_made_up(&kin->all[callee].origin)) {
            kin->calls = dd_grow(task, kin->calls, (size_t)kin->call_count + 1, sizeof *kin->calls);
            kin->calls[kin->call_count++] =
                (dd_kin_call){.caller = index, .callee = callee, .slot = slot, .line = site->line};
        }
    }
    return code;
}

static void read_code(dd_task *task, dd_kin *kin)
{
    uint64_t *spellings = dd_alloc(task, kin->count, sizeof *spellings);
    for (uint32_t i = 0; i < kin->count; i++) {
        const dd_relative *r = &kin->all[i];
        spellings[i] =
            dd_is_made_up(&r->origin) ? dd_hash_bytes(r->family, r->ps->label.name) : r->family;
    }
    uint32_t *seen = dd_alloc(task, kin->count, sizeof *seen);
    uint64_t programs[DD_BUILDS] = {0};
    for (uint32_t i = 0; i < kin->count; i++) {
        const uint32_t first = kin->call_count;
        programs[dd_build_of(kin, i)] += read_sites(task, kin, i, spellings);
        rank_calls(kin, first, seen);
    }
    kin->same_build = programs[DD_BEFORE] == programs[DD_AFTER];
    dd_free(spellings);
    dd_free(seen);
}

dd_kin dd_gather_kin(dd_task *task, const dd_profile *before, const dd_profile *after)
{
    dd_kin kin = {.profiles = {before, after}, .first_after = dd_last(before, DD_PS)};
    kin.count = dd_index32(task, (uint64_t)kin.first_after + dd_last(after, DD_PS));
    kin.all = dd_alloc(task, kin.count, sizeof *kin.all);
    for (size_t build = 0; build < DD_BUILDS; build++) {
        for (uint32_t id = 1; id <= dd_last(kin.profiles[build], DD_PS); id++) {
            const dd_ps_row *ps = &kin.profiles[build]->ps[id];
            kin.all[dd_kin_index(&kin, build, id)] =
                (dd_relative){.ps = ps, .origin = dd_origin_of(&ps->label)};
        }
    }
    number_families(task, &kin);
    read_code(task, &kin);
    return kin;
}
