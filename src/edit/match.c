#include "edit/match.h"

#include "base/bytes.h"
#include "deepdata/check.h"

typedef struct {
    dd_bytes expected;
    size_t agreed;
} comparison;

static bool compare_piece(void *context, dd_bytes piece)
{
    comparison *c = context;
    const dd_bytes rest = dd_after(c->expected, c->agreed);
    const size_t common = dd_min(piece.size, rest.size);
    if (dd_same_bytes(piece, dd_slice(rest, 0, common))) {
        c->agreed += common;
        return true;
    }
    for (size_t i = 0; i < common && piece.data[i] == rest.data[i]; i++) {
        c->agreed++;
    }
    return false;
}

dd_status dd_match_output(dd_profile_writer *write, const dd_profile *profile, dd_bytes expected,
                          dd_match *match, const dd_options *options)
{
    comparison c = {expected, 0};
    const dd_status status = write(profile, (dd_sink){compare_piece, &c}, options);
    *match = (dd_match){status == DD_OK && c.agreed == expected.size, c.agreed};
    return status == DD_STOPPED ? DD_OK : status;
}

dd_status dd_roundtrip(dd_bytes input, dd_match *match, dd_findings *findings,
                       const dd_options *options)
{
    dd_profile *profile = NULL;
    dd_status status = dd_load(input, &profile, findings, options);
    if (status == DD_OK) {
        status = dd_match_output(dd_write, profile, input, match, options);
    }
    dd_profile_free(profile);
    return status;
}
