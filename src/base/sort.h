/* A stable sort of indices. Unlike qsort it takes a context, uses the caller's allocator, and
 * needs n log n steps whatever the input. */
#ifndef DD_BASE_SORT_H
#define DD_BASE_SORT_H

#include "base/task.h"

typedef int dd_comparison(const void *context, uint32_t a, uint32_t b);

void dd_sort(dd_task *task, uint32_t *indices, size_t count, dd_comparison *compare,
             const void *context);

/* A new array of the `count` indices from `first` on, sorted. */
uint32_t *dd_sorted_range(dd_task *task, uint32_t first, size_t count, dd_comparison *compare,
                          const void *context);

#endif
