/* The temporary file and the program exist only while signals are blocked. So a signal that ends
 * this process takes effect once both are gone. */
#include "io/test_program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has it in no header. */

enum {
    FIRST_PATIENCE = 3600, /* In seconds, like the next. */
    LEAST_PATIENCE = 2,
    SLOWDOWN = 10 /* A run may take this many times as long as the first. */
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Closes `fd`. Like start, this returns 0 or an errno. */
static int fill(int fd, dd_bytes file)
{
    FILE *stream = must(fdopen(fd, "wb"));
    const int error = fwrite(file.data, 1, file.size, stream) == file.size ? 0 : errno;
    return fclose(stream) == 0 ? error : errno;
}

/* The program gets a process group, so that whatever it starts can be ended with it. */
static int start(const char *name, char *path, pid_t *child)
{
    sigset_t none;
    sigset_t ignored_by_main;
    sigemptyset(&none);
    sigemptyset(&ignored_by_main);
    sigaddset(&ignored_by_main, SIGPIPE);
    sigaddset(&ignored_by_main, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_main);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && error == 0; fd++) {
        error = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    }
    char *const argv[] = {must(strdup(name)), path, NULL};
    error = error != 0 ? error : posix_spawnp(child, name, &actions, &attributes, argv, environ);
    free(argv[0]);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Whether a signal waits to end this process. One that is ignored, as under nohup, does not. */
static bool is_interrupted(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction current;
        if (sigismember(&pending, numbers[i]) == 1 && sigaction(numbers[i], NULL, &current) == 0 &&
            current.sa_handler != SIG_IGN) {
            return true;
        }
    }
    return false;
}

static void wake_up(int signal_number)
{
    (void)signal_number;
}

/* Sleeps for a tenth of a second, or until a child ends. */
static void doze(void)
{
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGCHLD);
    pselect(0, NULL, NULL, NULL, &(struct timespec){.tv_nsec = 100000000}, &others);
}

/* The child is not reaped, so that its id still names its group. */
static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static bool exits_with_0(test_program *program, pid_t child)
{
    const double began = now();
    const double patience = program->patience > 0 ? program->patience : FIRST_PATIENCE;
    while (!has_ended(child) && !is_interrupted()) {
        if (now() - began > patience) {
            program->stopped++;
            break;
        }
        doze();
    }
    if (program->patience <= 0) {
        program->patience = LEAST_PATIENCE + SLOWDOWN * (now() - began);
    }
    int status = 0;
    kill(-child, SIGKILL);
    kill(child, SIGKILL); /* It may have left its group. */
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

bool program_accepts(void *program, dd_bytes file)
{
    const char *name = ((test_program *)program)->name;
    const char *folder = getenv("TMPDIR");
    folder = folder != NULL && folder[0] != '\0' ? folder : "/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/deepdata-XXXXXX", folder);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake_up, .sa_flags = SA_RESTART}, NULL);
    sigprocmask(SIG_BLOCK, &all, &before);
    const int fd = mkstemp(path);
    const int write_error = fd < 0 ? errno : fill(fd, file);
    pid_t child = 0;
    const int error = write_error != 0 ? write_error : start(name, path, &child);
    const bool accepts = error == 0 && child > 0 && exits_with_0(program, child);
    if (fd >= 0) {
        unlink(path);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (error != 0) {
        exit((int)complain(write_error != 0 ? "cannot write a file in %s: %s" : "cannot run %s: %s",
                           shown(write_error != 0 ? folder : name), strerror(error)));
    }
    return accepts;
}
