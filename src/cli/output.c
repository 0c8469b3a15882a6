#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Static, for the signal handler. Empty when there is no such file. */
static char temporary_path[PATH_MAX];

static void remove_temporary_and_die(int signal_number)
{
    unlink(temporary_path);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void remove_temporary(void)
{
    unlink(temporary_path);
    temporary_path[0] = '\0';
}

static void clean_up_on_any_exit(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (signal(signals[i], remove_temporary_and_die) == SIG_IGN) {
            signal(signals[i], SIG_IGN);
        }
    }
    atexit(remove_temporary);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_named_by(const char *path, const struct stat *file)
{
    struct stat other;
    const int failed = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other);
    return !failed && is_same_file(file, &other);
}

static bool is_an_input(const arguments *args, const struct stat *file)
{
    bool found = given(args, OPT_DONOR) && is_named_by(args->values[OPT_DONOR], file);
    for (size_t i = 0; i < args->file_count; i++) {
        found |= is_named_by(args->files[i], file);
    }
    return found && (S_ISREG(file->st_mode) || S_ISBLK(file->st_mode));
}

/* The temporary file is in OUT's folder, so that renaming it is one atomic step. */
static int create_beside(output *out, const struct stat *existing)
{
    if (existing != NULL && access(out->name, W_OK) != 0) {
        return -1;
    }
    out->final_path = existing != NULL ? realpath(out->name, NULL) : strdup(out->name);
    if (out->final_path == NULL) {
        return -1;
    }
    char *copy = must(strdup(out->final_path));
    snprintf(temporary_path, sizeof temporary_path, "%s/.deepdata-XXXXXX", dirname(copy));
    free(copy);
    clean_up_on_any_exit();
    const int fd = mkostemp(temporary_path, O_CLOEXEC);
    const mode_t mask = umask(0);
    umask(mask);
    if (fd >= 0) {
        fchmod(fd, existing != NULL ? existing->st_mode & 0777 : 0666 & ~mask);
    }
    return fd;
}

static int open_destination(output *out, const struct stat *existing)
{
    struct stat standard;
    if (existing == NULL) {
        return create_beside(out, NULL);
    }
    if (fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(existing, &standard)) {
        out->is_stdout = true;
        return dup(STDOUT_FILENO);
    }
    return S_ISREG(existing->st_mode) ? create_beside(out, existing)
                                      : open(out->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

bool open_output(const arguments *args, output *out)
{
    *out = (output){.name = args->values[OPT_OUTPUT], .fd = -1};
    struct stat existing;
    const bool is_stdout = strcmp(out->name, "-") == 0;
    const bool exists =
        (is_stdout ? fstat(STDOUT_FILENO, &existing) : stat(out->name, &existing)) == 0;
    if (exists && is_an_input(args, &existing)) {
        complain("%s: the output would replace an input; give it another name", shown(out->name));
        return false;
    }
    if (exists || errno == ENOENT) {
        out->fd = open_destination(out, exists ? &existing : NULL);
    }
    if (out->fd < 0) {
        complain("cannot write %s: %s", shown(out->name), strerror(errno));
        free(out->final_path);
        return false;
    }
    if (isatty(out->fd)) {
        close_output(
            out, complain("a profile is binary, and is not written to a terminal; give -o a file"));
        return false;
    }
    return true;
}

static bool write_all(void *context, dd_bytes bytes)
{
    output *out = context;
    for (size_t done = 0; done < bytes.size && out->error == 0;) {
        const ssize_t written = write(out->fd, bytes.data + done, bytes.size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            out->error = errno;
        }
    }
    return out->error == 0;
}

dd_sink sink_for(output *out)
{
    return (dd_sink){write_all, out};
}

/* Makes the new name last. The file is in place either way, so a failure here is no error. */
static void sync_folder(char *path)
{
    const int fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static void note_failure(output *out, bool failed)
{
    out->error = out->error == 0 && failed ? errno : out->error;
}

exit_status close_output(output *out, exit_status status)
{
    const bool complete = status == EXIT_FINE || status == EXIT_LOSSY;
    const bool is_file = out->final_path != NULL;
    note_failure(out, is_file && complete && fsync(out->fd) != 0);
    note_failure(out, close(out->fd) != 0);
    if (is_file && complete && out->error == 0) {
        note_failure(out, rename(temporary_path, out->final_path) != 0);
        sync_folder(out->final_path);
    }
    remove_temporary();
    free(out->final_path);
    return out->error == 0
               ? status
               : complain("cannot write %s: %s", shown(out->name), strerror(out->error));
}

static bool write_stdout(void *context, dd_bytes bytes)
{
    (void)context;
    clear_progress();
    return fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size;
}

dd_sink stdout_sink(void)
{
    return (dd_sink){write_stdout, NULL};
}
