#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/contents.h"
#include "io/permissions.h"
#include "io/temporary.h"

enum {
    MOST_LINKS = 40 /* Linux follows no more. */
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns the name of an input: the files come first, then the witnesses, then NULL. */
static const char *input_name(const arguments *args, size_t index)
{
    return index < args->file_count ? args->files[index]
           : index - args->file_count < args->witness_count
               ? args->witnesses[index - args->file_count].path
               : NULL;
}

/* Returns false for a pipe or the like, which cannot be overwritten and whose mode means
 * nothing. */
static bool stat_stored_input(const char *name, struct stat *file)
{
    const int failed = strcmp(name, "-") == 0 ? fstat(STDIN_FILENO, file) : stat(name, file);
    return !failed && (S_ISREG(file->st_mode) || S_ISBLK(file->st_mode));
}

static bool is_an_input(const arguments *args, const struct stat *file)
{
    for (size_t i = 0; input_name(args, i) != NULL; i++) {
        struct stat other;
        if (stat_stored_input(input_name(args, i), &other) && is_same_file(file, &other)) {
            return true;
        }
    }
    return false;
}

static mode_t new_file_mode(const arguments *args, int fd)
{
    const mode_t mask = umask(0);
    umask(mask);
    mode_t mode = 0666 & ~mask;
    for (size_t i = 0; input_name(args, i) != NULL; i++) {
        const char *name = input_name(args, i);
        struct stat file;
        if (stat_stored_input(name, &file)) {
            mode &= mode_allowed_by(fd, strcmp(name, "-") == 0 ? "/dev/stdin" : name, &file);
        }
    }
    return mode;
}

static bool has_procrep_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strstr(slash != NULL ? slash : path, ".procrep.") != NULL;
}

/* A compressed file is known by its name, or by that of a link to it. A generated procrep names
 * its first module within these bytes. */
static bool is_protected_procrep(const char *path, replacing may)
{
    uint8_t start[64];
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    const ssize_t size = read(fd, start, sizeof start);
    close(fd);
    const dd_bytes bytes = {start, size > 0 ? (size_t)size : 0};
    char target[PATH_MAX];
    const bool named =
        has_procrep_name(path) || (realpath(path, target) != NULL && has_procrep_name(target));
    const bool is_generated = contains(bytes, DD_GENERATED_MODULE);
    return (dd_is_procrep(bytes) && !(is_generated && may == GENERATED_PROCREP)) ||
           (named && compression_of(bytes) != NULL);
}

/* Unlike realpath, this does not need the last file to exist. The caller frees the result. */
static char *follow_links(const char *name)
{
    char *path = must(strdup(name));
    for (int links = 0; links <= MOST_LINKS; links++) {
        char target[PATH_MAX] = "";
        if (readlink(path, target, sizeof target - 1) < 0) {
            return path;
        }
        char *next = formatted("%s/%s", target[0] == '/' ? "" : dirname(path), target);
        free(path);
        path = next;
    }
    free(path);
    errno = ELOOP;
    return NULL;
}

static int create_new(const arguments *args, output *out)
{
    out->final_path = follow_links(out->name);
    const int fd = out->final_path != NULL ? create_temporary_beside(out->final_path) : -1;
    if (fd >= 0) {
        fchmod(fd, new_file_mode(args, fd));
    }
    return fd;
}

static int create_replacement(output *out, const struct stat *existing)
{
    out->final_path = access(out->name, W_OK) == 0 ? realpath(out->name, NULL) : NULL;
    const int fd = out->final_path != NULL ? create_temporary_beside(out->final_path) : -1;
    if (fd >= 0) {
        copy_permissions(fd, out->final_path, existing);
    }
    return fd;
}

static int open_existing(output *out, const struct stat *existing)
{
    struct stat standard;
    if (fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(existing, &standard)) {
        out->is_stdout = true;
        return dup(STDOUT_FILENO);
    }
    return S_ISREG(existing->st_mode) ? create_replacement(out, existing)
                                      : open(out->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

static bool open_named(const arguments *args, const char *name, replacing may, output *out)
{
    *out = (output){.name = name, .fd = -1};
    struct stat existing;
    const bool is_stdout = strcmp(out->name, "-") == 0;
    const bool exists =
        (is_stdout ? fstat(STDOUT_FILENO, &existing) : stat(out->name, &existing)) == 0;
    if (exists && is_an_input(args, &existing)) {
        complain("%s: the output would replace an input; give it another name", shown(out->name));
        return false;
    }
    if (exists && S_ISREG(existing.st_mode) && may != ANY_PROCREP &&
        is_protected_procrep(is_stdout ? "/dev/stdout" : out->name, may)) {
        complain("%s: the output would replace a procrep; give it another name", shown(out->name));
        return false;
    }
    if (exists || errno == ENOENT) {
        out->fd = exists ? open_existing(out, &existing) : create_new(args, out);
    }
    if (out->fd < 0) {
        complain("cannot write %s: %s", shown(out->name), strerror(errno));
        free(out->final_path);
        return false;
    }
    return true;
}

bool open_text_output(const arguments *args, output *out)
{
    return open_named(args, given(args, OPT_OUTPUT) ? args->values[OPT_OUTPUT] : "-", NO_PROCREP,
                      out);
}

bool open_output(const arguments *args, output *out)
{
    return open_binary_output(args, given(args, OPT_OUTPUT) ? args->values[OPT_OUTPUT] : "-",
                              NO_PROCREP, out);
}

bool open_binary_output(const arguments *args, const char *name, replacing may, output *out)
{
    if (!open_named(args, name, may, out)) {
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
    if (out->is_stdout) {
        clear_progress();
    }
    if (out->error == 0) {
        out->error = write_fully(out->fd, bytes);
    }
    return out->error == 0;
}

dd_sink sink_for(output *out)
{
    return (dd_sink){write_all, out};
}

/* Makes the rename durable. The file is in place either way, so a failure here is no error. */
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
        note_failure(out, !rename_temporary(out->final_path));
        sync_folder(out->final_path);
    }
    remove_temporary();
    free(out->final_path);
    return out->error == 0
               ? status
               : complain("cannot write %s: %s", shown(out->name), strerror(out->error));
}

exit_status write_output(const arguments *args, const char *name, replacing may, dd_bytes bytes)
{
    output out;
    if (!open_binary_output(args, name, may, &out)) {
        return EXIT_NO_ANSWER;
    }
    write_all(&out, bytes);
    return close_output(&out, EXIT_FINE);
}

bool make_folder(const char *path)
{
    struct stat status;
    const int error = mkdir(path, 0777) == 0 ? 0 : errno;
    if (error != 0 && (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))) {
        complain("cannot make the folder %s: %s", shown(path), strerror(error));
        return false;
    }
    return true;
}

static bool write_stdout(void *context, dd_bytes bytes)
{
    (void)context;
    clear_progress();
    return put_bytes(standard_output, bytes);
}

dd_sink stdout_sink(void)
{
    return (dd_sink){write_stdout, NULL};
}
