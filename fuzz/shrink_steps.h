/* What each step of shrinking should make of a valid file, worked out from the reference model. */
#ifndef FUZZ_SHRINK_STEPS_H
#define FUZZ_SHRINK_STEPS_H

#include "judged.h"
#include "synth/shrink.h"

typedef enum {
    DROP_PDS,
    DROP_CALLERS,
    DROP_CSDS,
    DROP_PSS,
    DROP_CSSS,
    DROP_POINTS,
    REPLACE_STRINGS, /* This and the later ones are for files with no padded number. */
    SHORTEN_STRINGS,
    OVERWRITE_TEXT,
    DROP_BYTES,
    STEP_COUNT
} shrink_step;

/* Appends the file, with no padding, as a step leaves it. Returns how many items the step has to
 * work on. The model is spoilt. */
size_t take_step(dd_bytes file, ref_whole *whole, shrink_step step, dd_range range, buffer *out);

/* Appends each piece of text that docs/shrink.md says is listed, with a 0 after it. */
void list_text(dd_bytes file, ref_profile *p, buffer *out);

#endif
