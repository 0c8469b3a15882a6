/* On a large profile, faulting in small pages takes about as long as decoding does. */
#include <stdlib.h>

#include "cli.h"
#include "io/linux.h"

enum {
    HUGE_PAGE = 2 << 20,
    LARGE_BLOCK = 2 * HUGE_PAGE,
    MALLOC_OVERHEAD = 64
};

void *resize_block(void *context, void *block, size_t old_size, size_t new_size)
{
    (void)context, (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    if (new_size < LARGE_BLOCK) {
        return realloc(block, new_size);
    }
    /* Linux aligns a mapping to huge pages only if its length is a whole number of them. */
    const size_t pages = (new_size + MALLOC_OVERHEAD) / HUGE_PAGE + 1;
    char *moved = realloc(block, pages * HUGE_PAGE - MALLOC_OVERHEAD);
    if (moved != NULL) {
        advise_huge_pages(moved);
    }
    return moved;
}
