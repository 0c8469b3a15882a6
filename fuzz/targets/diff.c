/* A profile is the same as its respelling. Against an edit of itself, diff agrees with the
 * canonical bytes and the fingerprint, in both directions, and explains any difference. It gives
 * up only if neither profile has a canonical form. */
#include "mutator.h"
#include "respell.h"

static bool is_refused(dd_bytes input)
{
    buffer out = {0};
    const dd_status status = dd_canonicalize(input, sink_into(&out), NULL, NULL);
    free(out.data);
    return status == DD_AMBIGUOUS;
}

static dd_status compare(dd_bytes a, dd_bytes b, bool *same)
{
    meter m;
    start_meter(&m, a.size + b.size);
    dd_profile *x = NULL;
    dd_profile *y = NULL;
    buffer account = {0};
    dd_status status = dd_load(a, &x, NULL, &m.options);
    status = status == DD_OK ? dd_load(b, &y, NULL, &m.options) : status;
    status = status == DD_OK ? dd_diff(x, y, same, sink_into(&account), &m.options) : status;
    REQUIRE((account.size > 0) == (status == DD_OK && !*same));
    REQUIRE(status != DD_AMBIGUOUS || (is_refused(a) && is_refused(b)));
    require_safe_text(bytes_of(account), true);
    dd_profile_free(x);
    dd_profile_free(y);
    stop_meter(&m);
    free(account.data);
    return status;
}

static void check_against(dd_bytes a, dd_bytes b)
{
    bool same = false;
    bool same_reversed = false;
    if (compare(a, b, &same) != DD_OK) {
        return;
    }
    REQUIRE(compare(b, a, &same_reversed) == DD_OK && same == same_reversed);
    REQUIRE(!same || fingerprint(a) == fingerprint(b));
    buffer x = {0};
    buffer y = {0};
    dd_canonicalize(a, sink_into(&x), NULL, NULL);
    dd_canonicalize(b, sink_into(&y), NULL, NULL);
    REQUIRE(x.size + y.size == 0 || same == dd_same_bytes(bytes_of(x), bytes_of(y)));
    free(x.data);
    free(y.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    if (dd_validate(input, NULL, NULL) != DD_OK) {
        return 0;
    }
    bool same = false;
    const buffer other = respelled(input, seed_from(input));
    REQUIRE(compare(input, bytes_of(other), &same) == DD_AMBIGUOUS || same);
    const buffer changed = edited(input, &(dd_random){seed_from(input)});
    check_against(input, bytes_of(changed));
    free(other.data);
    free(changed.data);
    return 0;
}
