/* Compares the repair of an injured profile with the original, using only the reference decoder. */
#ifndef FUZZ_REPAIR_JUDGE_H
#define FUZZ_REPAIR_JUDGE_H

#include "injuries.h"
#include "reference/model.h"

/* A valid profile in the runtime's order. */
typedef struct {
    dd_bytes bytes;
    ref_profile profile; /* The caller releases it. */
} original_profile;

/* What repair wrote, which is empty if it saved nothing, and what it claims. */
typedef struct {
    dd_bytes bytes;
    bool lossy;
    uint64_t csds_kept;
} repair_result;

typedef struct {
    dd_status status;
    dd_repair_report report;
    buffer out;
} repair_outcome;

/* Repairs any input, and requires what dd_repair always promises. Of the report, only `lossy` and
 * `csds` are kept. */
repair_outcome repaired(dd_bytes input, const dd_profile *donor, size_t donor_size);
void free_repair_outcome(repair_outcome *outcome);

/* Whether a call's port counts repeat its call_seqs. */
bool confirms_itself(const ref_csd *csd);

original_profile decode_original(dd_bytes bytes);
void judge_repair(const original_profile *truth, const injured_file *file,
                  const repair_result *result);

#endif
