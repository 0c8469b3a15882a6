/* The canonical form has the reference's bytes, and a check names the first byte that differs from
 * them. It takes a search just where the reference does, is a fixed point, and is the same (or is
 * refused alike) after a respelling. An input that is not valid gives way to a profile made from
 * its hash. */
#include "engines/hook_work.h"
#include "generators/lookalikes.h"
#include "generators/respell.h"
#include "oracles/models.h"

enum {
    TURNS = 4,
    MOST_ROUNDS = 16,
    LARGEST_RING = 1847, /* That spec/canonical.md says the budget allows. */
    CHECKED_RING = 50,   /* The reference does not give up on one of this size. */
    RING_ONE_IN = 600
};

static dd_status canonicalize(dd_bytes input, buffer *out)
{
    meter m;
    start_meter(&m, input.size);
    dd_findings findings;
    const dd_status status = dd_canonicalize(input, sink_into(out), &findings, &m.options);
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
    REQUIRE((out->size > 0) == (status == DD_OK));
    return status;
}

static void check_respelling(dd_bytes input, uint64_t seed, dd_status status, buffer canonical)
{
    const buffer other = respelled(input, seed);
    buffer out = {0};
    REQUIRE(canonicalize(bytes_of(other), &out) == status);
    REQUIRE(dd_same_bytes(bytes_of(out), bytes_of(canonical)));
    free(out.data);
    free(other.data);
}

static void check_match(dd_bytes input, dd_bytes canonical)
{
    size_t common = 0;
    while (common < dd_min(input.size, canonical.size) &&
           input.data[common] == canonical.data[common]) {
        common++;
    }
    dd_match match;
    REQUIRE(dd_check_canonical(input, &match, NULL, NULL) == DD_OK);
    REQUIRE(match.same == dd_same_bytes(input, canonical) && match.offset == common);
}

/* An end token makes the canonical form a proper prefix of the file. */
static void check_fixed_point(buffer *canonical)
{
    const size_t size = canonical->size;
    check_match(bytes_of(*canonical), bytes_of(*canonical));
    append(canonical, (dd_bytes){(const uint8_t[]){TAG_END}, 1});
    check_match(bytes_of(*canonical), dd_slice(bytes_of(*canonical), 0, size));
}

static void check_valid(dd_bytes input, uint64_t seed, dd_status status, buffer *canonical)
{
    ref_whole model = model_of(input);
    const ref_string expected = ref_canonical(&model);
    const ordering_work work = take_work();
    REQUIRE(work.searches == 0 ? work.rounds <= MOST_ROUNDS : work.rounds == MOST_ROUNDS);
    if (expected.bytes != NULL) {
        REQUIRE(work.searches == work.reference_searches);
        REQUIRE(dd_same_bytes(bytes_of(*canonical), bytes_in(expected)));
    } else if (status == DD_OK) {
        REQUIRE(fingerprint(bytes_of(*canonical)) == fingerprint(input));
    }
    if (expected.bytes == NULL || has_turn(seed, 0, TURNS)) {
        check_respelling(input, seed, status, *canonical);
    }
    if (status == DD_OK && has_turn(seed, 1, TURNS)) {
        check_match(input, bytes_of(*canonical));
    }
    if (status == DD_OK && has_turn(seed, 2, TURNS)) {
        check_fixed_point(canonical);
    }
    reference_release(&model.p);
}

/* Returns false if the input is not valid. */
static bool check(dd_bytes input, uint64_t seed)
{
    buffer canonical = {0};
    take_work();
    const dd_status status = canonicalize(input, &canonical);
    const bool is_valid = status == DD_OK || status == DD_AMBIGUOUS;
    if (is_valid) {
        check_valid(input, seed, status, &canonical);
    }
    free(canonical.data);
    return is_valid;
}

/* The refusal points at the record of a PD in the ring. */
static void check_refusal(void)
{
    const buffer ring = ring_of(LARGEST_RING + 1);
    dd_findings findings;
    buffer out = {0};
    REQUIRE(dd_canonicalize(bytes_of(ring), sink_into(&out), &findings, NULL) == DD_AMBIGUOUS);
    const dd_finding *first = findings.items;
    REQUIRE(out.size == 0 && first->code == DD_AMBIGUOUS_ORDER && first->kind == DD_PD);
    ref_profile model = {0};
    REQUIRE(reference_decode(&model, ring.data, ring.size) && first->id > 2);
    size_t pds = 0;
    for (size_t i = 0; model.starts.items[i] <= first->place.offset; i++) {
        pds += ring.data[model.starts.items[i]] == TAG_PD;
    }
    REQUIRE(pds == first->id && ring.data[first->place.offset] == TAG_PD);
    reference_release(&model);
    dd_findings_free(&findings);
    free(ring.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    if (!check(input, seed)) {
        const buffer made =
            seed % 64 == 1 ? ring_of(2 + (size_t)(seed / 64 % CHECKED_RING)) : lookalikes(seed, 0);
        REQUIRE(check(bytes_of(made), seed));
        free(made.data);
    }
    if (seed % RING_ONE_IN == 0) {
        check_refusal();
    }
    return 0;
}
