/* Gives libFuzzer the mutator. It then calls no other, so half the calls go back to its own. */
#include "generators/mutator.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const buffer out = seed % 2 == 0 ? mutated((dd_bytes){data, size}, seed) : (buffer){0};
    const bool fits = out.size > 0 && out.size <= capacity;
    if (fits) {
        memcpy(data, out.data, out.size);
    }
    free(out.data);
    return fits ? out.size : LLVMFuzzerMutate(data, size, capacity);
}
