/* Small profiles that are nearly or wholly symmetric. */
#include "data/label.h"
#include "data/store.h"
#include "synth/mutate.h"

enum {
    PARENT = 2,
    FIRST_MEMBER = 3,
    MOST_MEMBERS = 5,
    SLOTS = 2
};

/* For each slot, `callees` has a bit for each PD that the slot calls. */
static void add_pd(dd_task *task, dd_profile *p, uint32_t id, const uint32_t *callees)
{
    static const uint8_t slots[SLOTS] = {DD_CALLBACK, DD_CALLBACK};
    dd_entry entries[SLOTS * (FIRST_MEMBER + MOST_MEMBERS)];
    dd_pd pd = {.ps = id == 1 ? 1 : 2,
                .slots = slots,
                .slot_count = id == 1 ? 1 : SLOTS,
                .entries = entries};
    for (size_t slot = 0; slot < pd.slot_count; slot++) {
        for (uint32_t callee = PARENT; callees[slot] >> callee != 0; callee++) {
            if ((callees[slot] >> callee & 1) != 0) {
                const dd_record csd = {
                    .kind = DD_CSD, .id = dd_last(p, DD_CSD) + 1, .csd = {callee, 0, {1}, 0}};
                dd_store(task, p, &csd);
                entries[pd.entry_count++] = (dd_entry){csd.id, slot};
            }
        }
    }
    dd_store(task, p, &(dd_record){.kind = DD_PD, .id = id, .pd = pd});
}

static void add_statics(dd_task *task, dd_profile *p)
{
    static const uint64_t csss[] = {1, 2, 3};
    const dd_ps root = {.label = dd_root_label(), .sites = csss, .site_count = 1};
    const dd_ps other = {
        .label = {.module = dd_bytes_of("m")}, .sites = csss + 1, .site_count = SLOTS};
    dd_store(task, p, &(dd_record){.kind = DD_PS, .id = 1, .ps = root});
    dd_store(task, p, &(dd_record){.kind = DD_PS, .id = 2, .ps = other});
    for (size_t i = 0; i < DD_COUNT_OF(csss); i++) {
        dd_store(task, p,
                 &(dd_record){.kind = DD_CSS, .id = csss[i], .css = {.kind = DD_CALLBACK}});
    }
}

/* One PD, the parent, calls each member, and each member calls the parent and other members. Most
 * members follow one pattern, rotated, so that the profile is often symmetric. */
void dd_append_tied_profile(dd_output *out, dd_random *random)
{
    dd_task *task = out->task;
    dd_profile *p = dd_new_profile(
        task,
        &(dd_header){.version = 9, .flags = 8, .ticks_per_second = 1, .user_quanta = 1, .root = 1},
        DD_EVERYTHING);
    const uint32_t members = 2 + dd_below(random, MOST_MEMBERS - 1);
    const uint32_t all = (1U << members) - 1;
    const uint32_t pattern = (uint32_t)dd_random_bits(random);
    add_statics(task, p);
    add_pd(task, p, 1, (uint32_t[]){1U << PARENT});
    add_pd(task, p, PARENT, (uint32_t[]){all << FIRST_MEMBER, 0});
    for (uint32_t i = 0; i < members; i++) {
        uint32_t callees[SLOTS] = {1U << PARENT, 0};
        for (uint32_t slot = 0; slot < SLOTS; slot++) {
            const uint32_t bits =
                (dd_chance(random, 90) ? pattern >> 8 * slot : dd_below(random, all)) & all;
            callees[slot] |= ((bits << i | bits >> (members - i)) & all) << FIRST_MEMBER;
        }
        add_pd(task, p, FIRST_MEMBER + i, callees);
    }
    /* Often one counter is all that tells one of the parent's CSDs from the rest. */
    const dd_counter odd = (dd_counter)dd_below(random, 2 * DD_COUNTER_COUNT);
    if (odd < DD_COUNTER_COUNT && odd != DD_CALL_SEQS) {
        const uint32_t csd = p->entries[p->pd[PARENT].entries.first].csd;
        dd_counters counters = dd_counters_of(p, csd);
        counters.of[odd]++;
        dd_store_counters(task, p, csd, counters);
    }
    dd_append_spelled(out, p, (dd_spelling){.scrambled = true}, random);
}
