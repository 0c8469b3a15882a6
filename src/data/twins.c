/* Each item falls into one of many buckets, by its hash. An item that is alone in its bucket has no
 * twin, so only the few others are sorted. Hashes that were chosen to collide cost one full sort.
 */
#include "data/twins.h"

enum {
    BUCKETS_AN_ITEM = 32,
    MOST_BUCKETS = 1 << 30,
    SHORT_LIST = 64, /* Most lists are this short, and are sifted on the stack. */
};

/* Puts the items that share their bucket in `suspects`, and returns how many they are. Each word of
 * `marks` has two bits for each of 32 buckets: that it has an item, and that it has a second. */
static size_t sift(const dd_items *items, uint32_t *suspects, uint64_t *marks)
{
    const size_t words = dd_min(items->count, MOST_BUCKETS / BUCKETS_AN_ITEM);
    uint64_t any_shared = 0;
    memset(marks, 0, words * sizeof *marks);
    for (uint32_t i = 0; i < items->count; i++) {
        const uint32_t bucket =
            dd_bucket_of(items->hash(items->context, i), (uint32_t)words * BUCKETS_AN_ITEM);
        const uint64_t bit = UINT64_C(1) << bucket % BUCKETS_AN_ITEM;
        const uint64_t shared = marks[bucket / BUCKETS_AN_ITEM] & bit;
        marks[bucket / BUCKETS_AN_ITEM] |= bit | shared << BUCKETS_AN_ITEM;
        any_shared |= shared;
        suspects[i] = bucket;
    }
    size_t count = 0;
    for (uint32_t i = 0; any_shared != 0 && i < items->count; i++) {
        const uint32_t bucket = suspects[i];
        suspects[count] = i;
        count += (marks[bucket / BUCKETS_AN_ITEM] >> BUCKETS_AN_ITEM >> bucket % BUCKETS_AN_ITEM &
                  1) != 0;
    }
    return count;
}

static dd_twins *find_with(dd_task *task, const dd_items *items, uint32_t *suspects,
                           uint64_t *marks)
{
    const size_t count = sift(items, suspects, marks);
    dd_twins *twins = NULL;
    dd_sort(task, suspects, count, items->compare, items->context);
    for (size_t i = 1, found = 0; i < count; i++) {
        if (items->compare(items->context, suspects[i - 1], suspects[i]) == 0) {
            twins = dd_grow(task, twins, found + 2, sizeof *twins);
            twins[found++] = (dd_twins){suspects[i - 1], suspects[i]};
            twins[found] = (dd_twins){0};
        }
    }
    return twins;
}

dd_twins *dd_find_twins(dd_task *task, const dd_items *items)
{
    if (items->count <= SHORT_LIST) {
        uint32_t suspects[SHORT_LIST];
        uint64_t marks[SHORT_LIST];
        return items->count > 1 ? find_with(task, items, suspects, marks) : NULL;
    }
    uint32_t *suspects = dd_grow(task, NULL, dd_index32(task, items->count), sizeof *suspects);
    uint64_t *marks = dd_grow(task, NULL, items->count, sizeof *marks);
    dd_twins *twins = find_with(task, items, suspects, marks);
    dd_free(suspects);
    dd_free(marks);
    return twins;
}
