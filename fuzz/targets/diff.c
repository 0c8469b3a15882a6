/* Two profiles are the same just if the reference gives them one canonical form, and otherwise
 * there is an account, which is safe to show. A valid input meets a respelling or an edit of
 * itself. Any other gives way to related profiles made from its hash. */
#include "generators/lookalikes.h"
#include "generators/mutator.h"
#include "generators/respell.h"
#include "oracles/models.h"

enum {
    TURNS = 4,
    REFUSED_RING = 1848, /* See spec/canonical.md. */
    RING_ONE_IN = 1000
};

static dd_status compare(dd_bytes a, dd_bytes b, bool *same, buffer *account)
{
    meter m;
    start_meter(&m, a.size + b.size);
    dd_profile *x = NULL;
    dd_profile *y = NULL;
    dd_status status = dd_load(a, &x, NULL, &m.options);
    status = status == DD_OK ? dd_load(b, &y, NULL, &m.options) : status;
    status = status == DD_OK ? dd_diff(x, y, same, sink_into(account), &m.options) : status;
    REQUIRE((account->size > 0) == (status == DD_OK && !*same));
    require_safe_text(bytes_of(*account), true);
    dd_profile_free(x);
    dd_profile_free(y);
    stop_meter(&m);
    return status;
}

static void check_answer(dd_bytes a, dd_bytes b, dd_status status, bool same)
{
    ref_whole x = model_of(a);
    ref_whole y = model_of(b);
    const ref_string forms[] = {ref_canonical(&x), ref_canonical(&y)};
    REQUIRE(status == DD_OK || (forms[0].bytes == NULL && forms[1].bytes == NULL));
    if (forms[0].bytes == NULL || forms[1].bytes == NULL) {
        REQUIRE(!same || fingerprint(a) == fingerprint(b));
    } else {
        REQUIRE(same == ref_same_string(forms[0], forms[1]));
    }
    reference_release(&x.p);
    reference_release(&y.p);
}

/* Frees `b`, which need not be valid. */
static void check_against(dd_bytes a, buffer b, bool reversed)
{
    const dd_bytes first = reversed ? bytes_of(b) : a;
    const dd_bytes second = reversed ? a : bytes_of(b);
    bool same = false;
    buffer account = {0};
    const dd_status status = compare(first, second, &same, &account);
    if (status == DD_OK || status == DD_AMBIGUOUS) {
        check_answer(first, second, status, same);
    }
    free(account.data);
    free(b.data);
}

static void check_respelling(dd_bytes input, uint64_t seed)
{
    bool same = false;
    buffer account = {0};
    const buffer other = respelled(input, seed);
    REQUIRE(compare(input, bytes_of(other), &same, &account) == DD_AMBIGUOUS || same);
    free(other.data);
}

/* A profile with no canonical form is still told from one that has one, or has other sums. */
static void check_refused_ring(uint64_t seed)
{
    const buffer ring = ring_of(REFUSED_RING);
    const buffer other = ring_of(seed % 2 ? REFUSED_RING + 1 : 2);
    bool same = true;
    buffer account = {0};
    REQUIRE(compare(bytes_of(ring), bytes_of(other), &same, &account) == DD_OK && !same);
    free(account.data);
    free(other.data);
    free(ring.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    const bool is_valid = dd_validate(input, NULL, NULL) == DD_OK;
    const buffer made = is_valid ? (buffer){0} : lookalikes(seed, 0);
    const dd_bytes first = is_valid ? input : bytes_of(made);
    dd_random random = {~seed};
    const bool reversed = dd_chance(&random, 50);
    if (is_valid && has_turn(seed, 0, TURNS)) {
        check_respelling(input, seed);
    }
    if (is_valid || dd_chance(&random, 15)) {
        check_against(first, edited(first, &random), reversed);
    } else {
        check_against(first, lookalikes(seed, dd_random_bits(&random)), reversed);
    }
    if (seed % RING_ONE_IN == 0) {
        check_refused_ring(seed / RING_ONE_IN);
    }
    free(made.data);
    return 0;
}
