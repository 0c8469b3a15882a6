/* Finding a profile's procedures by label. */
#ifndef DD_DATA_LOOKUP_H
#define DD_DATA_LOOKUP_H

#include "data/model.h"
#include "data/twins.h"

/* The PSs that have one label, each as its row less 1. */
dd_twins *dd_find_namesakes(dd_task *task, const dd_profile *profile);

/* The ids of all procedures, in the order that dd_look_up_label needs. */
uint32_t *dd_sort_by_label(dd_task *task, const dd_profile *profile);

/* How many procedures have this label, up to 2. `*found` is the first, or 0. */
size_t dd_look_up_label(const dd_profile *profile, const uint32_t *by_label, const dd_label *label,
                        uint32_t *found);

#endif
