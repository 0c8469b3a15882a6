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

original_profile decode_original(dd_bytes bytes);
void judge_repair(const original_profile *truth, const injured_file *file,
                  const repair_result *result);

#endif
