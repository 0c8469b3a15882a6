#include "base/sort.h"

#include <string.h>

enum {
    SHORT_RUN = 8
};

typedef struct {
    dd_comparison *compare;
    const void *context;
} ordering;

static void insertion_sort(ordering order, uint32_t *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t item = items[i];
        size_t at = i;
        for (; at > 0 && order.compare(order.context, items[at - 1], item) > 0; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

/* Merges the sorted runs before and after `middle`. */
static void merge(ordering order, uint32_t *items, size_t middle, size_t count, uint32_t *spare)
{
    if (order.compare(order.context, items[middle - 1], items[middle]) <= 0) {
        return;
    }
    memcpy(spare, items, middle * sizeof *items);
    size_t right = middle;
    for (size_t left = 0, to = 0; left < middle; to++) {
        const bool take_right =
            right < count && order.compare(order.context, spare[left], items[right]) > 0;
        items[to] = take_right ? items[right++] : spare[left++];
    }
}

void dd_sort(dd_task *task, uint32_t *indices, size_t count, dd_comparison *compare,
             const void *context)
{
    const ordering order = {compare, context};
    for (size_t start = 0; start < count; start += SHORT_RUN) {
        insertion_sort(order, indices + start, dd_min(SHORT_RUN, count - start));
    }
    if (count <= SHORT_RUN) {
        return;
    }
    uint32_t *spare = dd_grow(task, NULL, count, sizeof *spare);
    for (size_t width = SHORT_RUN; width < count; width *= 2) {
        for (size_t start = 0; start + width < count; start += 2 * width) {
            merge(order, indices + start, width, dd_min(2 * width, count - start), spare);
        }
    }
    dd_free(spare);
}

uint32_t *dd_sorted_range(dd_task *task, uint32_t first, size_t count, dd_comparison *compare,
                          const void *context)
{
    uint32_t *indices = dd_alloc(task, dd_index32(task, count), sizeof *indices);
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = first + i;
    }
    dd_sort(task, indices, count, compare, context);
    return indices;
}
