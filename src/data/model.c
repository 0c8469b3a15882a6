#include "data/model.h"

static void for_each_block(dd_profile *p, void (*action)(void *))
{
    void *const blocks[] = {p->ps,          p->latest_shape, p->css,         p->pd,
                            p->callee,      p->css_ids,      p->points,      p->shapes,
                            p->kinds,       p->entries,      p->present,     p->first_counter,
                            p->first_count, p->counters,     p->counts,      p->wide_counts,
                            p->order,       p->is_head,      p->high_halves, p};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_free(p->marks[kind]);
        p->marks[kind] = NULL;
    }
    for (size_t i = 0; i < DD_COUNT_OF(blocks); i++) {
        action(blocks[i]);
    }
}

void dd_keep_profile(dd_profile *profile)
{
    for_each_block(profile, dd_keep);
}

void dd_profile_free(dd_profile *profile)
{
    if (profile != NULL) {
        for_each_block(profile, dd_free);
    }
}

const dd_header *dd_profile_header(const dd_profile *profile)
{
    return &profile->header;
}
