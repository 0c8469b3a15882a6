#include "data/lookup.h"

#include "base/sort.h"
#include "data/label.h"

static int compare_labels(const void *context, uint32_t a, uint32_t b)
{
    const dd_profile *p = context;
    return dd_compare_labels(&p->ps[a].label, &p->ps[b].label);
}

uint32_t *dd_sort_by_label(dd_task *task, const dd_profile *profile)
{
    return dd_sorted_range(task, 1, dd_last(profile, DD_PS), compare_labels, profile);
}

size_t dd_look_up_label(const dd_profile *profile, const uint32_t *by_label, const dd_label *label,
                        uint32_t *found)
{
    const size_t count = dd_last(profile, DD_PS);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const bool before = dd_compare_labels(&profile->ps[by_label[middle]].label, label) < 0;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    size_t equal = 0;
    while (equal < 2 && low + equal < count &&
           dd_compare_labels(&profile->ps[by_label[low + equal]].label, label) == 0) {
        equal++;
    }
    *found = equal > 0 ? by_label[low] : 0;
    return equal;
}
