#include "io/temporary.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

/* These are static for the signal handler. */
static char temporary_path[PATH_MAX];
static volatile sig_atomic_t exists;

void remove_temporary(void)
{
    if (exists) {
        unlink(temporary_path);
    }
    exists = false;
}

static void remove_temporary_and_die(int signal_number)
{
    remove_temporary();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static bool ends_the_process(int signal_number)
{
    static const int harmless[] = {
        SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH,
#ifdef SIGINFO /* The systems that have this one ignore both. */
        SIGINFO, SIGIO,
#endif
    };
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (signal_number == harmless[i]) {
            return false;
        }
    }
    /* A signal that is ignored, as under nohup, or that a profiler handles, is left alone. */
    struct sigaction current;
    return sigaction(signal_number, NULL, &current) == 0 && current.sa_handler == SIG_DFL;
}

static void clean_up_on_any_exit(void)
{
    static bool is_arranged;
    if (is_arranged) {
        return;
    }
    is_arranged = true;
    const struct sigaction action = {.sa_handler = remove_temporary_and_die};
    /* POSIX names no highest signal, but a set has a bit for each. */
    for (int signal_number = 1; signal_number <= (int)sizeof(sigset_t) * CHAR_BIT;
         signal_number++) {
        if (ends_the_process(signal_number)) {
            sigaction(signal_number, &action, NULL);
        }
    }
    atexit(remove_temporary);
}

int create_temporary_beside(const char *path)
{
    char *copy = must(strdup(path));
    snprintf(temporary_path, sizeof temporary_path, "%s/.deepdata-XXXXXX", dirname(copy));
    free(copy);
    clean_up_on_any_exit();
    /* Signals wait until the handler knows of the file. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const int fd = mkstemp(temporary_path);
    if (fd >= 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    exists = fd >= 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
}

bool rename_temporary(const char *path)
{
    exists = rename(temporary_path, path) != 0;
    return !exists;
}
