/* The format has no checksum, so a changed byte that breaks no rule cannot be seen. The file then
 * is a copy of another valid profile as much as of the original, and a claim may be true of that
 * one. This is the only excuse: what repair wrote is valid, and stands just so in its input. */
#include "oracles/claims.h"

#include "reference/order_graph.h"

static bool is_zeros(dd_bytes bytes)
{
    return bytes.size == 0 ||
           (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

/* Whether `in` has the bytes of `out`, but for table sizes that were left 0, blocks
 * that were written twice, and zeros after the end. */
static bool has_bytes(dd_bytes in, bool has_repeat, dd_bytes out)
{
    const dd_place sizes = table_sizes_of(out);
    size_t found = 0;
    size_t at = 0;
    while (at < in.size && found < out.size) {
        if (found == sizes.offset && in.size - at >= sizes.size &&
            is_zeros(dd_slice(in, at, at + sizes.size))) {
            found += sizes.size;
            at += sizes.size;
        } else if (in.data[at++] == out.data[found]) {
            found++;
        } else if (!has_repeat) {
            return false;
        }
    }
    return found == out.size && (has_repeat || is_zeros(dd_after(in, at)));
}

static uint64_t hash_of(const uint64_t *numbers, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = ref_mix(hash + 1, numbers[i]);
    }
    return hash;
}

/* A hash of the header's totals and the counts of the first calls and contexts. It leaves out
 * their order and ids, which repair may change. */
static uint64_t counts_of(const ref_profile *p, size_t csds, size_t pds)
{
    const uint64_t totals[] = {p->ticks_per_second, p->instrument_quanta, p->user_quanta,
                               p->call_seqs};
    uint64_t sum = hash_of(totals, DD_COUNT_OF(totals));
    for (size_t i = 0; i < csds; i++) {
        sum += hash_of(p->csds[i].counters, COUNTERS);
    }
    for (size_t i = 0; i < pds; i++) {
        sum += hash_of(p->pds[i].coverage_counts.items, p->pds[i].coverage_counts.count);
    }
    return sum;
}

/* Whether `file` starts with as many calls and contexts as the original has, and `out` has just
 * their counts. */
static bool has_counts(dd_bytes file, dd_bytes original, dd_bytes out)
{
    ref_profile has = {0};
    ref_profile due = {0};
    ref_profile kept = {0};
    reference_decode(&has, file.data, file.size);
    REQUIRE(reference_decode(&due, original.data, original.size));
    REQUIRE(reference_decode(&kept, out.data, out.size));
    const bool same = has.csd_count >= due.csd_count && has.pd_count >= due.pd_count &&
                      counts_of(&has, due.csd_count, due.pd_count) ==
                          counts_of(&kept, kept.csd_count, kept.pd_count);
    reference_release(&has);
    reference_release(&due);
    reference_release(&kept);
    return same;
}

/* Whether `out` first parts from the original among the measurements, and `in` has the same byte
 * there. */
static bool keeps_unseen_change(dd_bytes original, dd_bytes in, dd_bytes out)
{
    ref_profile p = {0};
    REQUIRE(reference_decode(&p, original.data, original.size));
    size_t end = original.size;
    for (size_t i = p.record_count; i-- > 0;) {
        end = p.records[i].tag == TAG_PS ? p.fields[p.records[i].first_field].place.offset : end;
    }
    reference_release(&p);
    size_t at = 0;
    while (at < end && at < out.size && out.data[at] == original.data[at]) {
        at++;
    }
    return at < end && at < out.size && at < in.size && in.data[at] == out.data[at];
}

bool claim_is_true(dd_bytes original, const injured_file *file, const repair_result *result,
                   bool had_donor)
{
    const dd_bytes out = bytes_of(result->out);
    const dd_bytes plain = bytes_of(file->plain);
    const dd_bytes input = bytes_of(file->bytes); /* A conversion can go unseen too. */
    switch (result->outcome) {
    case DD_RESTORED:
        return dd_same_bytes(out, original) || has_bytes(plain, file->has_repeat, out) ||
               has_bytes(input, file->has_repeat, out) ||
               (had_donor && (keeps_unseen_change(original, plain, out) ||
                              keeps_unseen_change(original, input, out)));
    case DD_MEASUREMENTS_INTACT:
        return has_counts(original, original, out) || has_counts(plain, original, out) ||
               has_counts(input, original, out);
    default:
        return true;
    }
}

static int compare_counters(const void *a, const void *b)
{
    const ref_csd *x = a;
    const ref_csd *y = b;
    return memcmp(x->counters, y->counters, sizeof x->counters);
}

static void sort_calls(ref_profile *p)
{
    if (p->csd_count > 0) {
        qsort(p->csds, p->csd_count, sizeof *p->csds, compare_counters);
    }
}

/* Repair renumbers records, so calls are compared as multisets of their counters. */
bool keeps_calls_before(dd_bytes original, size_t size, dd_bytes out)
{
    ref_profile due = {0};
    ref_profile kept = {0};
    REQUIRE(reference_decode(&due, original.data, original.size));
    reference_decode(&kept, out.data, out.size);
    while (due.csd_count > 0 && due.starts.items[due.csds[due.csd_count - 1].place + 1] > size) {
        due.csd_count--;
    }
    sort_calls(&due);
    sort_calls(&kept);
    size_t found = 0;
    for (size_t i = 0; i < kept.csd_count && found < due.csd_count; i++) {
        found += compare_counters(&kept.csds[i], &due.csds[found]) == 0;
    }
    const bool keeps = found == due.csd_count;
    reference_release(&due);
    reference_release(&kept);
    return keeps;
}
