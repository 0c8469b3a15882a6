#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/findings.h"

enum {
    FIRST_READ = 1 << 16,
    FIRST_UNPACKED = 1 << 21,   /* A corrupt bzip2 block comes out as noise before its CRC fails. */
    LONGEST_READ = 1 << 24,     /* So that progress can be shown. */
    LONGEST_STRANGER = 1 << 24, /* Input that shows no sign of a profile in this much is none. */
};

static void fail(input *in, const char *problem)
{
    set_fault(&in->stream.from, FAULT_NO_ANSWER, "%s", problem);
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

void open_input(const char *path, uint64_t limit, input *in)
{
    const int fd = is_standard_input(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    *in = (input){.name = path, .stream.from.fd = fd};
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail(in, strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        fail(in, "this is a folder, which only validate and merge take; name a file in it");
    } else if (is_standard_input(path) && isatty(fd)) {
        fail(in, "standard input is a terminal; pipe a file in");
    } else {
        start_contents(&in->stream, fd, limit);
    }
}

static void describe_damage(input *in)
{
    const contents *c = &in->stream;
    in->damage = (dd_finding){
        .code = DD_BAD_COMPRESSION, .severity = DD_ERROR, .place.offset = (size_t)c->size};
    snprintf(in->damage.message, sizeof in->damage.message, "%s; %" PRIu64 " byte%s came out of it",
             c->from.problem, c->size, plural(c->size));
}

static bool close_silently(input *in)
{
    const source *from = &in->stream.from;
    end_contents(&in->stream);
    if (from->fd >= 0 && !is_standard_input(in->name)) {
        close(from->fd);
    }
    clear_progress();
    if (from->fault == FAULT_DAMAGE) {
        describe_damage(in);
    }
    return from->fault != FAULT_NO_ANSWER;
}

static bool complain_of_input(const input *in)
{
    complain("%s: %s", shown(in->name), in->stream.from.problem);
    return false;
}

bool close_input(input *in)
{
    return close_silently(in) || complain_of_input(in);
}

/* Returns whether the buffer now holds `capacity` bytes, so that more may follow. */
static bool fill(input *in, uint64_t capacity)
{
    uint8_t *buffer =
        capacity <= PTRDIFF_MAX ? resize_block(NULL, in->buffer, 0, (size_t)capacity) : NULL;
    if (buffer == NULL) {
        fail(in, dd_status_text(DD_NO_MEMORY));
        return false;
    }
    in->buffer = buffer;
    in->bytes.data = buffer;
    for (size_t got = 1; got > 0 && in->bytes.size < capacity; in->bytes.size += got) {
        const size_t room = (size_t)capacity - in->bytes.size;
        got = read_contents(&in->stream, buffer + in->bytes.size,
                            room < LONGEST_READ ? room : LONGEST_READ);
        show_progress(NULL, "read", in->bytes.size, 0);
    }
    return in->bytes.size == capacity;
}

static bool has_first_line(const input *in)
{
    static const char start[] = "Mercury deep profiler ";
    return memcmp(in->bytes.data, start, sizeof start - 1) == 0;
}

/* Whether the bytes so far hold records, or are a file's zeros, behind which records may come. */
static bool may_be_damaged_profile(const input *in, bool has_end)
{
    static const uint8_t zeros[FIRST_READ];
    dd_findings findings;
    dd_validate(in->bytes, &findings, NULL);
    const bool has_records = findings.count > 0 && dd_describe(findings.items->code)->is_damage;
    dd_findings_free(&findings);
    return has_records || (has_end && memcmp(in->bytes.data + in->bytes.size - sizeof zeros, zeros,
                                             sizeof zeros) == 0);
}

/* Returns the file's size if it is regular and not compressed, and otherwise 0. */
static uint64_t expected_size(const contents *c)
{
    struct stat status;
    if (c->packed != NULL || fstat(c->from.fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        return 0;
    }
    const off_t left = status.st_size - lseek(c->from.fd, 0, SEEK_CUR) + (off_t)c->from.head_size;
    return left > 0 ? (uint64_t)left : 0;
}

static void read_all(input *in)
{
    contents *c = &in->stream;
    const uint64_t expected = expected_size(c);
    if (!check_limit(c, expected)) {
        return;
    }
    bool is_wanted = false;
    for (uint64_t capacity = c->packed != NULL ? FIRST_UNPACKED : FIRST_READ; fill(in, capacity);) {
        is_wanted = is_wanted || has_first_line(in) ||
                    (capacity >= LONGEST_STRANGER && may_be_damaged_profile(in, expected > 0));
        if (!is_wanted && capacity >= LONGEST_STRANGER) {
            return;
        }
        capacity = is_wanted && capacity <= expected ? expected + 1 : capacity + capacity / 2;
        capacity = capacity > c->limit ? c->limit + 1 : capacity;
    }
    if (in->bytes.size < expected) {
        fail(in, "the file shrank while it was being read");
    }
}

static bool is_special(const char *path)
{
    struct stat status;
    return is_standard_input(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool read_silently(const char *path, uint64_t limit, bool only_regular, input *in)
{
    if (only_regular && is_special(path)) {
        *in = (input){.name = path, .stream.from.fd = -1};
        fail(in, "this is not a regular file, so it was not opened");
        return false;
    }
    open_input(path, limit, in);
    read_all(in);
    if (!close_silently(in)) {
        free_input(in);
        return false;
    }
    return true;
}

bool read_input(const arguments *args, const char *path, input *in)
{
    return read_silently(path, args->max_input, false, in) || complain_of_input(in);
}

bool read_found_input(const arguments *args, const char *path, input *in)
{
    return read_silently(path, args->max_input, true, in) || complain_of_input(in);
}

void free_input(input *in)
{
    free(in->buffer);
    in->buffer = NULL;
    in->bytes = (dd_bytes){0};
}

static exit_status for_each(const arguments *args, input_action *action, input_action *if_damaged)
{
    exit_status worst = EXIT_FINE;
    for (size_t i = 0; i < args->file_count; i++) {
        input in;
        worst = worse(worst, read_input(args, args->files[i], &in)
                                 ? (is_damaged(&in) ? if_damaged : action)(args, &in)
                                 : EXIT_NO_ANSWER);
        free_input(&in);
    }
    return worst;
}

static exit_status refuse(const arguments *args, const input *in)
{
    return conclude(args, in, DD_INVALID, &(dd_findings){0});
}

exit_status for_each_input(const arguments *args, input_action *action)
{
    return for_each(args, action, refuse);
}

exit_status for_each_input_despite_damage(const arguments *args, input_action *action)
{
    return for_each(args, action, action);
}

dd_status load_input(const arguments *args, const input *in, dd_profile **profile,
                     dd_findings *findings)
{
    *profile = NULL;
    *findings = (dd_findings){0};
    return is_damaged(in) ? DD_INVALID : dd_load(in->bytes, profile, findings, &args->library);
}

exit_status load_profile(const arguments *args, const input *in, dd_profile **profile)
{
    dd_findings findings;
    const dd_status status = load_input(args, in, profile, &findings);
    return conclude(args, in, status, &findings);
}
