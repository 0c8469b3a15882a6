/* xz, zstd and bzip2, through libarchive. It is loaded on first use: with the libraries that it
 * needs, it would triple the time to check a small plain file, and map over 30 MiB. */
#include <archive.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "contents.h"

// clang-format off
#define FUNCTIONS(X) \
    X(read_new) X(read_support_filter_xz) X(read_support_filter_zstd) X(read_support_filter_bzip2) \
    X(read_append_filter) X(read_support_format_raw) X(read_support_format_empty) X(read_open) \
    X(read_next_header) X(read_data_block) X(filter_bytes) X(errno) X(error_string) X(read_free)
// clang-format on

#define DECLARE(name) __typeof__(archive_##name) *archive_##name;
static struct {
    FUNCTIONS(DECLARE)
} lib;

typedef struct {
    struct archive *archive;
    dd_bytes ready; /* What is left of the last block that was unpacked. */
    bool ended;
    uint8_t packed[PACKED_BLOCK];
} archive_state;

static bool load_library(source *from)
{
    static void *handle;
    handle = handle != NULL ? handle : dlopen("libarchive.so.13", RTLD_LAZY);
#define FIND(name) &&(lib.archive_##name = dlsym(handle, "archive_" #name)) != NULL
    if (handle != NULL FUNCTIONS(FIND)) {
        return true;
    }
    set_fault(from, FAULT_NO_ANSWER, "cannot load libarchive to unpack it: %s", dlerror());
    return false;
}

/* Naming the one filter keeps libarchive from unpacking further layers. A result other than
 * ARCHIVE_OK means that it would run an external program. */
static bool choose_filter(struct archive *a, const compression *packed)
{
    if (packed == &compressions[XZ]) {
        return lib.archive_read_support_filter_xz(a) == ARCHIVE_OK &&
               lib.archive_read_append_filter(a, ARCHIVE_FILTER_XZ) == ARCHIVE_OK;
    }
    if (packed == &compressions[ZSTD]) {
        return lib.archive_read_support_filter_zstd(a) == ARCHIVE_OK &&
               lib.archive_read_append_filter(a, ARCHIVE_FILTER_ZSTD) == ARCHIVE_OK;
    }
    return lib.archive_read_support_filter_bzip2(a) == ARCHIVE_OK &&
           lib.archive_read_append_filter(a, ARCHIVE_FILTER_BZIP2) == ARCHIVE_OK;
}

static la_ssize_t supply(struct archive *a, void *context, const void **block)
{
    (void)a;
    contents *c = context;
    archive_state *s = c->state;
    *block = s->packed;
    return (la_ssize_t)read_packed(c, s->packed);
}

/* The zstd filter tells only in words that it lacks memory, or that a window is too large. */
static void report_error(contents *c, struct archive *a)
{
    const char *text = lib.archive_error_string(a);
    text = text != NULL ? text : "it does not unpack";
    const bool lacks_memory = lib.archive_errno(a) == ENOMEM || strstr(text, "memory") != NULL;
    set_fault(&c->from, lacks_memory ? FAULT_NO_ANSWER : FAULT_DAMAGE, "%s", text);
}

/* The bzip2 filter ends quietly where the start of a further stream is damaged. */
static void check_nothing_follows(contents *c, archive_state *s)
{
    if ((uint64_t)lib.archive_filter_bytes(s->archive, -1) < c->from.taken ||
        read_packed(c, s->packed) > 0) {
        set_fault(&c->from, FAULT_DAMAGE, "some bytes belong to no stream");
    }
}

static void heed_result(contents *c, archive_state *s, int result)
{
    s->ended = result != ARCHIVE_OK;
    if (result == ARCHIVE_EOF) {
        check_nothing_follows(c, s);
    } else if (result != ARCHIVE_OK) {
        report_error(c, s->archive);
    }
}

static int open_archive(contents *c, struct archive *a)
{
    lib.archive_read_support_format_raw(a);
    lib.archive_read_support_format_empty(a);
    /* A stream that fails in its first block opens as an empty one, and only the error shows it. */
    if (lib.archive_read_open(a, c, NULL, supply, NULL) != ARCHIVE_OK ||
        lib.archive_error_string(a) != NULL) {
        return ARCHIVE_FATAL;
    }
    struct archive_entry *entry = NULL;
    return lib.archive_read_next_header(a, &entry);
}

static void start_archive(contents *c)
{
    archive_state *s = must(calloc(1, sizeof *s));
    s->archive = must(lib.archive_read_new());
    c->state = s;
    if (choose_filter(s->archive, c->packed)) {
        heed_result(c, s, open_archive(c, s->archive));
    } else {
        set_fault(&c->from, FAULT_NO_ANSWER, "this libarchive cannot unpack %s", c->packed->name);
    }
}

static void unpack_block(contents *c, archive_state *s)
{
    const void *block = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    heed_result(c, s, lib.archive_read_data_block(s->archive, &block, &size, &offset));
    s->ready = (dd_bytes){block, s->ended ? 0 : size};
}

size_t read_libarchive(contents *c, uint8_t *into, size_t room)
{
    if (c->state == NULL) {
        if (!load_library(&c->from)) {
            return 0;
        }
        start_archive(c);
    }
    archive_state *s = c->state;
    while (s->ready.size == 0) {
        if (s->ended || c->from.fault != NO_FAULT) {
            return 0;
        }
        unpack_block(c, s);
    }
    const size_t size = s->ready.size < room ? s->ready.size : room;
    memcpy(into, s->ready.data, size);
    s->ready = (dd_bytes){s->ready.data + size, s->ready.size - size};
    return size;
}

void end_libarchive(void *state)
{
    lib.archive_read_free(((archive_state *)state)->archive);
    free(state);
}
