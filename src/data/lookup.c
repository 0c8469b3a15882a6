#include "data/lookup.h"

#include "data/label.h"

static uint64_t hash_label(const void *context, uint32_t nth)
{
    const dd_ps_row *pss = context;
    return dd_hash_label(&pss[nth].label);
}

static int compare_labels(const void *context, uint32_t a, uint32_t b)
{
    const dd_ps_row *pss = context;
    return dd_compare_labels(&pss[a].label, &pss[b].label);
}

dd_twins *dd_find_namesakes(dd_task *task, const dd_profile *profile)
{
    return dd_find_twins(
        task, &(dd_items){profile->ps + 1, dd_last(profile, DD_PS), hash_label, compare_labels});
}

/* There are as many buckets as rows. The result has the rows, bucket by bucket, and then where each
 * bucket starts. A bucket is sorted, so that labels which were chosen to collide do no harm. */
uint32_t *dd_sort_by_label(dd_task *task, const dd_profile *profile)
{
    const uint32_t count = dd_last(profile, DD_PS);
    uint32_t *rows = dd_alloc(task, 2 * (size_t)count + 2, sizeof *rows);
    uint32_t *starts = rows + count;
    for (uint32_t ps = 1; ps <= count; ps++) {
        starts[dd_bucket_of(hash_label(profile->ps, ps), count)]++;
    }
    for (uint32_t bucket = 1; bucket <= count; bucket++) {
        starts[bucket] += starts[bucket - 1];
    }
    for (uint32_t ps = count; ps > 0; ps--) {
        rows[--starts[dd_bucket_of(hash_label(profile->ps, ps), count)]] = ps;
    }
    for (uint32_t bucket = 0; bucket < count; bucket++) {
        dd_sort(task, rows + starts[bucket], starts[bucket + 1] - starts[bucket], compare_labels,
                profile->ps);
    }
    return rows;
}

size_t dd_look_up_label(const dd_profile *profile, const uint32_t *by_label, const dd_label *label,
                        uint32_t *found)
{
    const uint32_t count = dd_last(profile, DD_PS);
    const uint32_t *bucket = by_label + count + dd_bucket_of(dd_hash_label(label), count);
    size_t low = bucket[0];
    for (size_t high = bucket[1]; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const bool before = dd_compare_labels(&profile->ps[by_label[middle]].label, label) < 0;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    size_t equal = 0;
    while (equal < 2 && low + equal < bucket[1] &&
           dd_compare_labels(&profile->ps[by_label[low + equal]].label, label) == 0) {
        equal++;
    }
    *found = equal > 0 ? by_label[low] : 0;
    return equal;
}
