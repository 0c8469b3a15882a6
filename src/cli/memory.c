/* On a large profile, faulting in small pages takes about as long as decoding does. */
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli.h"

enum {
    LARGE_BLOCK = 4 << 20
};

void *resize_block(void *context, void *block, size_t old_size, size_t new_size)
{
    (void)context, (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    char *moved = realloc(block, new_size);
    if (moved != NULL && new_size >= LARGE_BLOCK) {
        /* The advice covers the whole mapping, since one that is split cannot grow in place. */
        const size_t lead = (uintptr_t)moved % (size_t)getpagesize();
        madvise(moved - lead, lead + malloc_usable_size(moved), MADV_HUGEPAGE);
    }
    return moved;
}
