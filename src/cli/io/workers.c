#include "io/workers.h"

#include <pthread.h>
#include <unistd.h>

enum {
    MOST_WORKERS = 64,
    EARLY_INPUT = 1 << 30, /* The workers share this, so many cores do not need much more memory. */
    STACK_SIZE = 8 << 20   /* That of a usual main thread. musl's default is 128 KiB. */
};

typedef struct {
    job *work;
    const void *context;
    size_t count;
    size_t workers;
    pthread_mutex_t lock; /* It guards what follows. */
    size_t taken;
    size_t finished;
    pthread_cond_t passed[MOST_WORKERS]; /* By a job's index, modulo `workers`. */
} crew;

struct turn {
    crew *crew;
    size_t index;
};

bool has_turn(turn *own)
{
    pthread_mutex_lock(&own->crew->lock);
    const bool has = own->crew->finished == own->index;
    pthread_mutex_unlock(&own->crew->lock);
    hide_progress_of_thread(!has);
    return has;
}

void await_turn(turn *own)
{
    crew *c = own->crew;
    pthread_mutex_lock(&c->lock);
    while (c->finished != own->index) {
        pthread_cond_wait(&c->passed[own->index % c->workers], &c->lock);
    }
    pthread_mutex_unlock(&c->lock);
    hide_progress_of_thread(false);
}

uint64_t early_input_limit(const turn *own)
{
    return EARLY_INPUT / own->crew->workers;
}

static void *take_jobs(void *context)
{
    crew *c = context;
    pthread_mutex_lock(&c->lock);
    while (c->taken < c->count) {
        turn own = {c, c->taken++};
        pthread_mutex_unlock(&c->lock);
        c->work(c->context, own.index, &own);
        await_turn(&own);
        pthread_mutex_lock(&c->lock);
        pthread_cond_signal(&c->passed[++c->finished % c->workers]);
    }
    pthread_mutex_unlock(&c->lock);
    return NULL;
}

static size_t workers_for(size_t count)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t most = cores < 1 ? 1 : cores < MOST_WORKERS ? (size_t)cores : MOST_WORKERS;
    return count < most ? count : most;
}

/* The caller is a worker too, so all is done even if no thread can be started. */
void run_in_order(size_t count, job *work, const void *context)
{
    crew c = {.work = work, .context = context, .count = count, .workers = workers_for(count)};
    pthread_mutex_init(&c.lock, NULL);
    for (size_t i = 0; i < c.workers; i++) {
        pthread_cond_init(&c.passed[i], NULL);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t threads[MOST_WORKERS];
    size_t started = 0;
    while (started + 1 < c.workers &&
           pthread_create(&threads[started], &attributes, take_jobs, &c) == 0) {
        started++;
    }
    take_jobs(&c);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    pthread_attr_destroy(&attributes);
    for (size_t i = 0; i < c.workers; i++) {
        pthread_cond_destroy(&c.passed[i]);
    }
    pthread_mutex_destroy(&c.lock);
}
