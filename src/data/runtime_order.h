/* Writing a profile in the order and numbering that Mercury's runtime would give it. */
#ifndef DD_DATA_RUNTIME_ORDER_H
#define DD_DATA_RUNTIME_ORDER_H

#include "base/output.h"
#include "data/model.h"

/* Every node must be reachable and every edge in a slot. `procs` lists the procedures to write,
 * in order, and must include all that are referred to. */
void dd_append_in_runtime_order(dd_output *out, const dd_profile *profile, const uint32_t *procs,
                                size_t proc_count);

#endif
