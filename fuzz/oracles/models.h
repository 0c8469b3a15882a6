/* Passing files between the targets and the reference model. */
#ifndef FUZZ_ORACLES_MODELS_H
#define FUZZ_ORACLES_MODELS_H

#include "harness.h"
#include "reference/canonical.h"
#include "reference/rules.h"

/* The model of a file that must keep the rules on ids. It points into the file, and needs
 * releasing. */
static inline ref_whole model_of(dd_bytes file)
{
    ref_whole m = {0};
    REQUIRE(reference_decode(&m.p, file.data, file.size) && ref_ids_ok(&m.p));
    ref_read_sources(&m, file.data);
    /* C allows no arithmetic on a null pointer, even for an empty table. */
    m.p.csds = m.p.csd_count > 0 ? m.p.csds : reference_allocate(&m.p, 0, sizeof *m.p.csds);
    return m;
}

static inline dd_bytes bytes_in(ref_string string)
{
    return string.size > 0 ? (dd_bytes){string.bytes, string.size} : dd_bytes_of("");
}

#endif
