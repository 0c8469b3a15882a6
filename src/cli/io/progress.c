/* One line on a terminal, for work that lasts over a second. */
#include <time.h>
#include <unistd.h>

#include "cli.h"

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.1

static double next_draw; /* 0 if progress is not to be shown. */
static bool drawn;
static _Thread_local bool is_hidden;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void allow_progress(bool allowed)
{
    next_draw = allowed && isatty(STDERR_FILENO) ? seconds_now() + QUIET_SECONDS : 0;
}

void hide_progress_of_thread(bool hidden)
{
    is_hidden = hidden;
}

void clear_progress(void)
{
    if (!is_hidden && drawn) {
        print_to(standard_error, "\r\033[K");
        drawn = false;
    }
}

void show_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context;
    if (stage == NULL) {
        clear_progress();
    } else if (!is_hidden && next_draw > 0 && seconds_now() >= next_draw) {
        flush_output();
        print_to(standard_error, "\rdeepdata: %s %" PRIu64 "%s\033[K", stage,
                 total > 0 ? done * 100 / total : done >> 20, total > 0 ? "%" : " MiB");
        drawn = true;
        next_draw = seconds_now() + REDRAW_SECONDS;
    }
}
