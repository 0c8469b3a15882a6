/* One call into the library, and the memory that it owns.
 *
 * A task keeps a list of its blocks and frees them all when it ends. So when the allocator or a
 * sink fails, the task is abandoned on the spot, and no other code needs a path for that. */
#ifndef DD_BASE_TASK_H
#define DD_BASE_TASK_H

#include <setjmp.h>
#include <string.h>

#include "base/hints.h"
#include "deepdata/findings.h"

#define DD_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define DD_NAME_IN(names, index) ((size_t)(index) < DD_COUNT_OF(names) ? (names)[index] : "unknown")

/* This header stands before each array that a task allocates. */
typedef struct dd_block {
    _Alignas(max_align_t) struct dd_block *next;
    struct dd_block **owner; /* The pointer to this block in the list; NULL once it is kept. */
    dd_allocator allocator;
    size_t size; /* Without this header. */
} dd_block;

typedef struct {
    dd_options options; /* With the defaults filled in. */
    dd_block *blocks;
    uint64_t budget; /* What the searches in a damaged file may still spend, in bytes read. */
    uint64_t steps;  /* Calls of dd_tick. */
    volatile dd_status *failure; /* Where dd_abandon leaves its status. */
    jmp_buf escape;
} dd_task;

/* The body of a public function. It empties `findings` unless that is NULL, declares `task`, and
 * returns the status of `expression`, or the status that the task was abandoned with.
 *
 * After longjmp, a local that changed since setjmp is indeterminate unless it is volatile. So
 * dd_abandon ends the task before it jumps, and only the volatile status is read afterwards. */
#define DD_RETURN_AS_TASK(options, findings, expression)                                           \
    do {                                                                                           \
        volatile dd_status task_failure = DD_OK;                                                   \
        dd_task task[1];                                                                           \
        dd_begin_task(task, (options), (findings), &task_failure);                                 \
        if (setjmp(task->escape) != 0) {                                                           \
            return task_failure;                                                                   \
        }                                                                                          \
        return dd_end_task(task, (expression));                                                    \
    } while (0)

/* These two serve DD_RETURN_AS_TASK. dd_end_task frees the task's blocks and returns `status`. */
void dd_begin_task(dd_task *task, const dd_options *options, dd_findings *findings,
                   volatile dd_status *failure);
dd_status dd_end_task(dd_task *task, dd_status status);

_Noreturn void dd_abandon(dd_task *task, dd_status status);

/* A library must not end its caller's process, so a broken invariant ends only the task. */
#define DD_ASSERT(task, condition) ((condition) ? (void)0 : dd_abandon(task, DD_INTERNAL_ERROR))

enum {
    DD_STEPS_A_TICK = 1 << 15
};

/* Calls the caller's progress function, and abandons the task if that cancels it. */
DD_COLD void dd_show_progress(dd_task *task, const char *stage, uint64_t done, uint64_t total);

/* Counts one small step of a long loop, and now and then tells the caller how far it is. */
static inline void dd_tick(dd_task *task, const char *stage, uint64_t done, uint64_t total)
{
    if (++task->steps % DD_STEPS_A_TICK == 0) {
        dd_show_progress(task, stage, done, total);
    }
}

/* Spends from the budget, if it has that much left. */
static inline bool dd_afford(dd_task *task, uint64_t cost)
{
    const bool can = cost <= task->budget;
    task->budget -= can ? cost : 0;
    return can;
}

/* Spends for work that is already done. */
static inline void dd_spend(dd_task *task, uint64_t cost)
{
    task->budget -= cost < task->budget ? cost : task->budget;
}

/* Returns a zeroed array, never NULL. */
__attribute__((returns_nonnull)) void *dd_alloc(dd_task *task, size_t count, size_t item_size);

__attribute__((returns_nonnull)) void *dd_enlarge(dd_task *task, void *array, size_t count,
                                                  size_t item_size);

/* Makes room for `count` items in `array`, which may be NULL. New items are not initialised. */
static inline void *dd_grow(dd_task *task, void *array, size_t count, size_t item_size)
{
    if (DD_LIKELY(array != NULL && count <= ((const dd_block *)array - 1)->size / item_size)) {
        return array;
    }
    return dd_enlarge(task, array, count, item_size);
}

/* Lets an array outlive its task, until dd_free. NULL is accepted. */
void dd_keep(void *array);

/* Frees an array now, kept or not. NULL is accepted. */
void dd_free(void *array);

/* Frees every array that the task made after `array`, which it must still own. */
void dd_free_since(dd_task *task, const void *array);

/* Narrows an index, abandoning the task where the input has outgrown 32 bits. */
static inline uint32_t dd_index32(dd_task *task, uint64_t index)
{
    if (index >= UINT32_MAX) {
        dd_abandon(task, DD_TOO_LARGE);
    }
    return (uint32_t)index;
}

static inline size_t dd_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t dd_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
