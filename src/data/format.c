#include "data/format.h"

#include "base/task.h"

dd_coverage dd_coverage_of(const dd_header *header)
{
    return (dd_coverage)((header->flags & DD_FLAGS_COVERAGE) >> DD_COVERAGE_SHIFT);
}

uint64_t dd_counter_bit(dd_counter counter)
{
    return (size_t)counter < DD_COUNTER_COUNT ? dd_counter_bits[counter] : 0;
}

const char *dd_counter_name(dd_counter counter)
{
    static const char *const names[] = {"exits",  "fails",     "redos",  "excps",
                                        "quanta", "call_seqs", "allocs", "words"};
    return DD_NAME_IN(names, counter);
}

const char *dd_call_kind_name(dd_call_kind kind)
{
    static const char *const names[] = {"normal", "special", "higher-order", "method", "callback"};
    return DD_NAME_IN(names, kind);
}

double dd_seconds(const dd_header *header, uint64_t quanta)
{
    const double ticks = (double)quanta * DD_TICKS_A_QUANTUM;
    return header->ticks_per_second > 0 ? ticks / (double)header->ticks_per_second : 0;
}
