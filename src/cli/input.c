#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "findings.h"

enum {
    FIRST_READ = 1 << 16,
    LONGEST_READ = 1 << 24, /* So that progress can be shown. */
};

static bool fail(input *in, const char *problem)
{
    snprintf(in->problem, sizeof in->problem, "%s", problem);
    return false;
}

static bool fail_over_limit(input *in)
{
    snprintf(in->problem, sizeof in->problem, "%s: the file is larger than the limit of %d GiB",
             dd_describe(DD_OVER_LIMIT)->name, (int)(DD_MAX_INPUT >> 30));
    return false;
}

/* Reads until the buffer holds `capacity` bytes or the file ends. */
static bool fill(int fd, input *in, uint64_t capacity)
{
    uint8_t *buffer =
        capacity <= PTRDIFF_MAX ? resize_block(NULL, in->buffer, 0, (size_t)capacity) : NULL;
    if (buffer == NULL) {
        return fail(in, dd_status_text(DD_NO_MEMORY));
    }
    in->buffer = buffer;
    in->bytes.data = buffer;
    while (in->bytes.size < capacity) {
        const size_t room = (size_t)capacity - in->bytes.size;
        const ssize_t got =
            read(fd, buffer + in->bytes.size, room < LONGEST_READ ? room : LONGEST_READ);
        show_progress(NULL, "read", in->bytes.size, 0);
        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            return fail(in, strerror(errno));
        }
        in->bytes.size += got > 0 ? (size_t)got : 0;
    }
    return true;
}

/* The first bytes are enough to say what any other file is, however long it goes on. */
static bool worth_reading_on(const input *in)
{
    static const char start[] = "Mercury deep profiler ";
    return memcmp(in->bytes.data, start, sizeof start - 1) == 0;
}

static bool read_all(int fd, input *in)
{
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return fail(in, strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        return fail(in, "this is a folder; name the files in it, as in FOLDER/*.data");
    }
    const off_t left = S_ISREG(status.st_mode) ? status.st_size - lseek(fd, 0, SEEK_CUR) : 0;
    const uint64_t expected = left > 0 ? (uint64_t)left : 0;
    if (expected > DD_MAX_INPUT) {
        return fail_over_limit(in);
    }
    for (uint64_t capacity = FIRST_READ; fill(fd, in, capacity);) {
        if (in->bytes.size < capacity) {
            return in->bytes.size >= expected ||
                   fail(in, "the file shrank while it was being read");
        }
        if (!worth_reading_on(in)) {
            return true;
        }
        if (capacity > DD_MAX_INPUT) {
            return fail_over_limit(in);
        }
        capacity = capacity <= expected ? expected + 1 : capacity + capacity / 2;
        capacity = capacity > DD_MAX_INPUT ? DD_MAX_INPUT + 1 : capacity;
    }
    return false;
}

static bool read_path(const char *path, input *in)
{
    if (strcmp(path, "-") == 0) {
        return isatty(STDIN_FILENO) ? fail(in, "standard input is a terminal; pipe a file in")
                                    : read_all(STDIN_FILENO, in);
    }
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return fail(in, strerror(errno));
    }
    const bool done = read_all(fd, in);
    close(fd);
    return done;
}

bool read_input(const char *path, input *in)
{
    *in = (input){.name = path};
    if (read_path(path, in)) {
        clear_progress();
        return true;
    }
    complain("%s: %s", shown(path), in->problem);
    free_input(in);
    return false;
}

void free_input(input *in)
{
    free(in->buffer);
    in->buffer = NULL;
    in->bytes = (dd_bytes){0};
}

exit_status for_each_input(const arguments *args,
                           exit_status (*action)(const arguments *args, const input *in))
{
    exit_status worst = EXIT_FINE;
    for (size_t i = 0; i < args->file_count; i++) {
        input in;
        worst = worse(worst, read_input(args->files[i], &in) ? action(args, &in) : EXIT_NO_ANSWER);
        free_input(&in);
    }
    return worst;
}

exit_status load_profile(const arguments *args, const input *in, dd_profile **profile)
{
    dd_findings findings;
    const dd_status status = dd_load(in->bytes, profile, &findings, &args->library);
    return conclude(args, in, status, &findings);
}
