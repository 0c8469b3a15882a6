/* Comparing what would be written with a file, piece by piece, so that no copy is needed. */
#include "check/procrep.h"
#include "deepdata/check.h"
#include "deepdata/edit.h"

typedef dd_status rewriter(dd_bytes input, dd_sink sink, dd_findings *findings,
                           const dd_options *options);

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

static dd_status match_rewritten(rewriter *rewrite, dd_bytes input, dd_match *match,
                                 dd_findings *findings, const dd_options *options)
{
    comparison c = {input, 0};
    const dd_status status = rewrite(input, (dd_sink){compare_piece, &c}, findings, options);
    *match = (dd_match){.same = status == DD_OK && c.agreed == input.size, .offset = c.agreed};
    return status == DD_STOPPED ? DD_OK : status;
}

static dd_status load_and_write(dd_bytes input, dd_sink sink, dd_findings *findings,
                                const dd_options *options)
{
    dd_profile *profile = NULL;
    dd_status status = dd_load(input, &profile, findings, options);
    if (status == DD_OK) {
        status = dd_write(profile, sink, options);
    }
    dd_profile_free(profile);
    return status;
}

dd_status dd_roundtrip(dd_bytes input, dd_match *match, dd_findings *findings,
                       const dd_options *options)
{
    return match_rewritten(load_and_write, input, match, findings, options);
}

static dd_status decode_and_write(dd_task *task, dd_bytes input, dd_sink sink,
                                  dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    const dd_procrep procrep = dd_check_procrep(&log, input);
    const dd_status verdict = dd_hand_over(&log, findings);
    if (verdict == DD_OK) {
        dd_output out = {.task = task, .sink = sink};
        dd_append_procrep(&out, &procrep);
        dd_flush(&out);
    }
    return verdict;
}

static dd_status rewrite_procrep(dd_bytes input, dd_sink sink, dd_findings *findings,
                                 const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, decode_and_write(task, input, sink, findings));
}

dd_status dd_roundtrip_procrep(dd_bytes input, dd_match *match, dd_findings *findings,
                               const dd_options *options)
{
    return match_rewritten(rewrite_procrep, input, match, findings, options);
}

dd_status dd_check_canonical(dd_bytes input, dd_match *match, dd_findings *findings,
                             const dd_options *options)
{
    return match_rewritten(dd_canonicalize, input, match, findings, options);
}
