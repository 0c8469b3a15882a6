/* The linker's --wrap puts this between the steps of spec/canonical.md. */
#include "engines/hook_work.h"

#include "canonical/order_graph.h"
#include "reference/order_graph.h"

#define WRAP(function, real, wrapper)                                                              \
    __typeof__(function)(real) __asm__("__real_" #function);                                       \
    __typeof__(function)(wrapper) __asm__("__wrap_" #function)

WRAP(dd_find_unexchangeable, real_test, counted_test);
WRAP(dd_number_by_search, real_search, counted_search);
WRAP(ref_search, real_reference_search, counted_reference_search);

static ordering_work work;

ordering_work take_work(void)
{
    const ordering_work done = work;
    work = (ordering_work){0};
    return done;
}

uint32_t counted_test(const dd_order_graph *graph)
{
    work.rounds++;
    return real_test(graph);
}

bool counted_reference_search(const ref_graph *g, ref_numbering *numbers)
{
    work.reference_searches++;
    return real_reference_search(g, numbers);
}

bool counted_search(const dd_order_graph *graph, uint32_t *numbers)
{
    work.searches++;
    return real_search(graph, numbers);
}
