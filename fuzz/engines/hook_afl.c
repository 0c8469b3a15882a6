/* Gives AFL++ the mutator, as a shared object. It runs beside AFL++'s own mutations. */
#include "generators/mutator.h"

typedef struct {
    dd_random random;
    buffer last; /* AFL++ reads it after the call. */
} afl_state;

void *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(afl_state *state, const uint8_t *data, size_t size, uint8_t **out,
                       const uint8_t *other, size_t other_size, size_t capacity);
void afl_custom_deinit(afl_state *state);

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    afl_state *state = calloc(1, sizeof *state);
    REQUIRE(state != NULL);
    state->random.state = seed;
    return state;
}

size_t afl_custom_fuzz(afl_state *state, const uint8_t *data, size_t size, uint8_t **out,
                       const uint8_t *other, size_t other_size, size_t capacity)
{
    (void)other, (void)other_size;
    free(state->last.data);
    state->last = mutated((dd_bytes){data, size}, dd_random_bits(&state->random));
    /* A size of 0 skips the turn, but the address must still not be NULL. */
    static uint8_t nothing;
    *out = state->last.size > 0 ? state->last.data : &nothing;
    return dd_min(state->last.size, capacity);
}

void afl_custom_deinit(afl_state *state)
{
    free(state->last.data);
    free(state);
}
