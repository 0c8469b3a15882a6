/* Jobs that run on every core, and still print in order.
 *
 * Each worker takes the next job, does what it can in silence, waits for its turn, and then prints.
 * The turn passes on when the job returns. So no result is queued, there are never more jobs in
 * memory than workers, and what a job does in its turn needs no lock. */
#ifndef CLI_IO_WORKERS_H
#define CLI_IO_WORKERS_H

#include "cli.h"

typedef struct turn turn;

typedef void job(const void *context, size_t index, turn *own);

/* Runs `work` for each index below `count`. */
void run_in_order(size_t count, job *work, const void *context);

/* Whether all earlier jobs have returned. Until they have, a job must print nothing, call neither
 * `shown` nor `complain`, and change nothing that it shares. It shows no progress meanwhile. */
bool has_turn(turn *own);
void await_turn(turn *own);

/* The most bytes that a job should read from a file before its turn. */
uint64_t early_input_limit(const turn *own);

#endif
