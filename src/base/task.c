#include "base/task.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_REPEATS = 10,
    LARGE_BLOCK = 16 << 20, /* A larger block grows in smaller steps, to waste less memory. */
};

const char *dd_version(void)
{
    return DD_VERSION;
}

const char *dd_status_text(dd_status status)
{
    static const char *const texts[] = {
        [DD_OK] = "success",
        [DD_INVALID] = "the input is not valid",
        [DD_TOO_LARGE] = "the input is over a size limit",
        [DD_NO_MEMORY] = "out of memory",
        [DD_STOPPED] = "stopped by the caller",
        [DD_BAD_ARGUMENT] = "a value that the format cannot hold",
        [DD_AMBIGUOUS] = "ambiguous-order: the profile has no canonical form",
        [DD_WRONG_DONOR] = "the donor is not a profile of the same executable",
        [DD_NOT_FOUND] = "no procedure has that name",
        [DD_CANCELLED] = "cancelled by the caller",
        [DD_INTERNAL_ERROR] = "a bug in deepdata; please report it",
        [DD_WRONG_COPY] = "this is not a copy of the same file",
        [DD_UNMERGEABLE] = "the runs cannot be added up",
    };
    return (size_t)status < DD_COUNT_OF(texts) ? texts[status] : "unknown status";
}

static void *resize_with_libc(void *context, void *block, size_t old_size, size_t new_size)
{
    (void)context;
    (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

static dd_options with_defaults(const dd_options *given)
{
    dd_options options = given != NULL ? *given : (dd_options){0};
    if (options.allocator.resize == NULL) {
        options.allocator.resize = resize_with_libc;
    }
    if (options.max_input == 0) {
        options.max_input = DD_MAX_INPUT;
    }
    if (options.max_repeats == 0) {
        options.max_repeats = DEFAULT_REPEATS;
    }
    return options;
}

void dd_begin_task(dd_task *task, const dd_options *options, dd_findings *findings,
                   volatile dd_status *failure)
{
    *task = (dd_task){.options = with_defaults(options)};
    task->failure = failure;
    if (findings != NULL) {
        *findings = (dd_findings){0};
    }
}

dd_status dd_end_task(dd_task *task, dd_status status)
{
    while (task->blocks != NULL) {
        dd_free(task->blocks + 1);
    }
    if (task->steps >= DD_STEPS_A_TICK && task->options.progress.show != NULL) {
        task->options.progress.show(task->options.progress.context, NULL, 0, 0);
    }
    return status;
}

void dd_abandon(dd_task *task, dd_status status)
{
    *task->failure = dd_end_task(task, status);
    longjmp(task->escape, 1);
}

void dd_show_progress(dd_task *task, const char *stage, uint64_t done, uint64_t total)
{
    const dd_options *options = &task->options;
    if (options->progress.show != NULL) {
        options->progress.show(options->progress.context, stage, done, total);
    }
    if (options->cancel != NULL && *options->cancel) {
        dd_abandon(task, DD_CANCELLED);
    }
}

static void chain_block(dd_block *block)
{
    *block->owner = block;
    if (block->next != NULL) {
        block->next->owner = &block->next;
    }
}

static void *resize(dd_task *task, void *array, size_t count, size_t item_size)
{
    if (count > (PTRDIFF_MAX - sizeof(dd_block)) / item_size) {
        dd_abandon(task, DD_NO_MEMORY);
    }
    const dd_allocator allocator = task->options.allocator;
    dd_block *old = array != NULL ? (dd_block *)array - 1 : NULL;
    const size_t old_size = old != NULL ? sizeof *old + old->size : 0;
    const size_t size = count * item_size;
    dd_block *block = allocator.resize(allocator.context, old, old_size, sizeof *block + size);
    if (block == NULL) {
        dd_abandon(task, DD_NO_MEMORY);
    }
    if (old_size == 0) {
        *block = (dd_block){.next = task->blocks, .owner = &task->blocks, .allocator = allocator};
    }
    block->size = size;
    chain_block(block);
    return block + 1;
}

void *dd_alloc(dd_task *task, size_t count, size_t item_size)
{
    void *array = resize(task, NULL, count, item_size);
    return memset(array, 0, count * item_size);
}

void *dd_enlarge(dd_task *task, void *array, size_t count, size_t item_size)
{
    const size_t capacity = array != NULL ? ((dd_block *)array - 1)->size / item_size : 0;
    const size_t more = capacity * item_size < LARGE_BLOCK ? capacity / 2 + 4 : capacity / 8;
    return resize(task, array, dd_max(count, capacity + more), item_size);
}

void dd_keep(void *array)
{
    dd_block *block = array != NULL ? (dd_block *)array - 1 : NULL;
    if (block == NULL || block->owner == NULL) {
        return;
    }
    *block->owner = block->next;
    if (block->next != NULL) {
        block->next->owner = block->owner;
    }
    block->owner = NULL;
}

void dd_free(void *array)
{
    if (array == NULL) {
        return;
    }
    dd_keep(array);
    dd_block *block = (dd_block *)array - 1;
    block->allocator.resize(block->allocator.context, block, sizeof *block + block->size, 0);
}

void dd_free_since(dd_task *task, const void *array)
{
    while (task->blocks + 1 != array) {
        dd_free(task->blocks + 1);
    }
}
