/* Generating a profile from inside another operation. */
#ifndef DD_SYNTH_GENERATE_H
#define DD_SYNTH_GENERATE_H

#include "base/output.h"
#include "deepdata/edit.h"

/* Acts as dd_generate does, for a recipe that is known to be possible. */
void dd_append_generated(dd_output *out, const dd_recipe *recipe);

#endif
