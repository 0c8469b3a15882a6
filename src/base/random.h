/* SplitMix64: small, seeded, and the same on every machine. */
#ifndef DD_BASE_RANDOM_H
#define DD_BASE_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} dd_random;

static inline uint64_t dd_random_bits(dd_random *random)
{
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Returns a number from 0 to `bound` - 1, or 0 if `bound` is 0. */
static inline uint32_t dd_below(dd_random *random, uint32_t bound)
{
    return (uint32_t)((dd_random_bits(random) >> 32) * bound >> 32);
}

static inline bool dd_chance(dd_random *random, uint32_t percent)
{
    return dd_below(random, 100) < percent;
}

/* How many times in a row a chance comes up. */
static inline uint32_t dd_streak(dd_random *random, uint32_t percent)
{
    uint32_t count = 0;
    while (dd_chance(random, percent)) {
        count++;
    }
    return count;
}

#endif
