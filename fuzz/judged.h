/* Passing files between the targets and the reference model. */
#ifndef FUZZ_JUDGED_H
#define FUZZ_JUDGED_H

#include "harness.h"
#include "reference/canonical.h"
#include "reference/rules.h"

/* The model of a file that must be valid. It points into the file, and needs releasing. */
static inline ref_profile model_of(dd_bytes file)
{
    ref_profile p = {0};
    REQUIRE(reference_decode(&p, file.data, file.size) && ref_rules_ok(&p));
    /* C allows no arithmetic on a null pointer, even for an empty table. */
    p.csds = p.csd_count > 0 ? p.csds : reference_allocate(&p, 0, sizeof *p.csds);
    return p;
}

static inline dd_bytes bytes_in(ref_string string)
{
    return string.size > 0 ? (dd_bytes){string.bytes, string.size} : dd_bytes_of("");
}

#endif
