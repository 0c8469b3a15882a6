#include "io/program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has it in no header. */

/* A pipe from the program, and the start of what came through it. */
typedef struct {
    int ends[2]; /* The first is -1 once all has been read. */
    size_t size;
    uint8_t bytes[MOST_CAPTURED];
} capture;

static capture captures[2];

/* Like start, this returns 0 or an errno. */
static int open_capture(capture *c)
{
    c->size = 0;
    const bool fine = pipe(c->ends) == 0 && fcntl(c->ends[0], F_SETFL, O_NONBLOCK) == 0 &&
                      fcntl(c->ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
                      fcntl(c->ends[1], F_SETFD, FD_CLOEXEC) == 0;
    return fine ? 0 : errno;
}

/* Reads what is waiting. Returns whether there may be more, and room for it. */
static bool read_capture(capture *c)
{
    uint8_t piece[1 << 16];
    const ssize_t got = c->ends[0] >= 0 ? read(c->ends[0], piece, sizeof piece) : -1;
    if (got == 0) {
        close(c->ends[0]);
        c->ends[0] = -1;
    }
    const size_t room = MOST_CAPTURED - c->size;
    const size_t kept = got <= 0 ? 0 : (size_t)got < room ? (size_t)got : room;
    memcpy(c->bytes + c->size, piece, kept);
    c->size += kept;
    return kept > 0;
}

static dd_bytes close_capture(capture *c)
{
    while (read_capture(c)) {
    }
    if (c->ends[0] >= 0) {
        close(c->ends[0]);
    }
    return (dd_bytes){c->bytes, c->size};
}

/* The program gets a process group, so that whatever it starts can be ended with it. */
static int start(char *const *argv, pid_t *child)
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
    error = error != 0 ? error
                       : posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                                          O_RDONLY, 0);
    for (int i = 0; i < 2 && error == 0; i++) {
        error = open_capture(&captures[i]);
        error = error != 0 ? error
                           : posix_spawn_file_actions_adddup2(&actions, captures[i].ends[1],
                                                              STDOUT_FILENO + i);
    }
    error = error != 0 ? error : posix_spawnp(child, argv[0], &actions, &attributes, argv, environ);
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

/* Sleeps for a tenth of a second, or until a child ends or prints. */
static void doze(void)
{
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGCHLD);
    fd_set pipes;
    FD_ZERO(&pipes);
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        read_capture(&captures[i]);
        if (captures[i].ends[0] >= 0 && captures[i].ends[0] < FD_SETSIZE) {
            FD_SET((unsigned)captures[i].ends[0], &pipes);
        }
    }
    pselect(FD_SETSIZE, &pipes, NULL, NULL, &(struct timespec){.tv_nsec = 100000000}, &others);
}

/* The child is not reaped, so that its id still names its group. */
static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static ending wait_for(pid_t child, double patience)
{
    const double began = seconds_now();
    close(captures[0].ends[1]);
    close(captures[1].ends[1]);
    while (!has_ended(child) && !is_interrupted() && seconds_now() - began <= patience) {
        doze();
    }
    const double seconds = seconds_now() - began;
    const bool is_late = !has_ended(child) && seconds > patience;
    int status = SIGKILL;
    kill(-child, SIGKILL);
    kill(child, SIGKILL); /* It may have left its group. */
    waitpid(child, &status, 0);
    return (ending){is_late             ? TIMED_OUT
                    : WIFEXITED(status) ? EXITED
                                        : SIGNALLED,
                    WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), seconds,
                    close_capture(&captures[0]), close_capture(&captures[1])};
}

/* Returns a new string. */
static char *with_path(const char *word, const char *path)
{
    char *result = must(strdup(""));
    for (const char *braces = NULL; word != NULL; word = braces != NULL ? braces + 2 : NULL) {
        braces = strstr(word, "{}");
        char *longer = braces != NULL
                           ? formatted("%s%.*s%s", result, (int)(braces - word), word, path)
                           : formatted("%s%s", result, word);
        free(result);
        result = longer;
    }
    return result;
}

/* Returns new strings in a new array. */
static char **command_line(char *const *words, const char *path)
{
    size_t count = 1;
    bool has_braces = false;
    for (; words[count] != NULL; count++) {
        has_braces |= strstr(words[count], "{}") != NULL;
    }
    char **argv = must(calloc(count + 2, sizeof *argv));
    argv[0] = must(strdup(words[0]));
    for (size_t i = 1; i < count + !has_braces; i++) {
        argv[i] = with_path(i < count ? words[i] : "{}", path);
    }
    return argv;
}

ending run_program(char *const *words, const named_file *files, size_t file_count, double patience)
{
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake_up, .sa_flags = SA_RESTART}, NULL);
    scratch folder = open_scratch(files, file_count);
    char *path = formatted("%s/%s", folder.path, files->name);
    char **argv = command_line(words, path);
    pid_t child = 0;
    const int error = start(argv, &child);
    const ending result = error == 0 && child > 0 ? wait_for(child, patience) : (ending){0};
    for (char **word = argv; *word != NULL; word++) {
        free(*word);
    }
    free(argv);
    free(path);
    close_scratch(&folder);
    if (error != 0) {
        exit((int)complain("cannot run %s: %s", shown(words[0]), strerror(error)));
    }
    return result;
}
