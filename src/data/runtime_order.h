/* Writing a profile in the order and numbering that Mercury's runtime would give it. */
#ifndef DD_DATA_RUNTIME_ORDER_H
#define DD_DATA_RUNTIME_ORDER_H

#include "base/output.h"
#include "data/model.h"

/* Every PD that has a PS must be reachable from the root. `pss` lists the PSs to write, in order,
 * and must include all that are referred to. */
void dd_append_in_runtime_order(dd_output *out, const dd_profile *profile, const uint32_t *pss,
                                size_t ps_count);

#endif
