/* All of a profile's memory is on one list, so that no early return can leak. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

struct ref_block {
    ref_block *next;
    max_align_t payload[];
};

void *reference_allocate(ref_profile *profile, size_t count, size_t item_size)
{
    if (count > (SIZE_MAX - sizeof(ref_block)) / item_size) {
        abort();
    }
    ref_block *block = calloc(1, sizeof(ref_block) + count * item_size);
    if (!block) {
        abort();
    }
    block->next = profile->blocks;
    profile->blocks = block;
    return block->payload;
}

void reference_release(ref_profile *profile)
{
    while (profile->blocks) {
        ref_block *next = profile->blocks->next;
        free(profile->blocks);
        profile->blocks = next;
    }
}

/* An array is full when its count is 0 or a power of two. */
void *reference_grow(ref_profile *profile, void *items, size_t count, size_t item_size)
{
    if (count == 0) {
        return reference_allocate(profile, 1, item_size);
    }
    if ((count & (count - 1)) != 0) {
        return items;
    }
    return memcpy(reference_allocate(profile, 2 * count, item_size), items, count * item_size);
}
