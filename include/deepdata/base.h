/* Results, bytes, memory and limits: what every other header builds on. */
#ifndef DEEPDATA_BASE_H
#define DEEPDATA_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DD_VERSION "0.3.0"

#ifdef __cplusplus
#define DD_API extern "C" __attribute__((visibility("default")))
#else
#define DD_API __attribute__((visibility("default")))
#endif

/* Room for later fields, so that a struct keeps its size. The caller zeroes it in a struct that the
 * library reads, as any initialiser does. docs/library.md says how a field is added. */
#define DD_RESERVED(words, pointers)                                                               \
    uint64_t reserved_words[words];                                                                \
    void *reserved_pointers[pointers]

/* The default limit on the size of an input: 16 GiB. */
#define DD_MAX_INPUT (UINT64_C(16) << 30)

/* The most records of one kind that a profile may hold. */
#define DD_MAX_RECORDS ((UINT32_C(1) << 30) - 1)

typedef enum {
    DD_OK,
    DD_INVALID,        /* The input has errors; the findings say which. */
    DD_TOO_LARGE,      /* The input really is larger than a limit. */
    DD_NO_MEMORY,      /* The allocator refused. Nothing leaks. */
    DD_STOPPED,        /* A sink or a visitor returned false. */
    DD_BAD_ARGUMENT,   /* The caller asked for something that the format cannot hold. */
    DD_AMBIGUOUS,      /* The profile is valid, but has no canonical form. */
    DD_WRONG_DONOR,    /* The donor is not a profile of the same executable. */
    DD_NOT_FOUND,      /* No procedure has the name that was asked for. */
    DD_CANCELLED,      /* The flag that dd_options.cancel points to was set. */
    DD_INTERNAL_ERROR, /* The library caught a bug of its own before it did harm. */
    DD_WRONG_COPY,     /* A copy is of another run. */
    DD_UNMERGEABLE,    /* The runs cannot be added up; the report says why. */
} dd_status;

/* A view of bytes that the struct does not own. They have no terminator and may hold any value. */
typedef struct {
    const uint8_t *data;
    size_t size;
} dd_bytes;

/* Where output goes, piece by piece. Returning false ends the call with DD_STOPPED. */
typedef struct {
    bool (*write)(void *context, dd_bytes bytes);
    void *context;
} dd_sink;

/* `resize` acts as realloc does, and as free does when `new_size` is 0. */
typedef struct {
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);
    void *context;
} dd_allocator;

/* `show` is called every few milliseconds of long work, with the name of a stage, such as
 * "checking", and how far that stage has come. A call into the library that has shown progress
 * calls `show` once more when it ends, with a `stage` of NULL. */
typedef struct {
    void (*show)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
} dd_progress;

/* Every function that takes options accepts NULL. A member left zero means its default. */
typedef struct {
    dd_allocator allocator; /* Default: realloc and free. */
    uint64_t max_input;     /* In bytes. Default: DD_MAX_INPUT. */
    size_t max_repeats;     /* Findings kept for each code; the rest are counted. Default: 10. */
    const bool *allowed;    /* DD_CODE_COUNT flags: allowable codes to report as notes. */
    dd_progress progress;   /* Default: none. */
    const bool *cancel; /* If `progress.show` sets this flag, the call ends with DD_CANCELLED. */
    DD_RESERVED(16, 16);
} dd_options;

/* The version of the library that is loaded, which may be later than DD_VERSION. */
DD_API const char *dd_version(void);

/* A short phrase for a status, such as "out of memory". */
DD_API const char *dd_status_text(dd_status status);

/* Copies `bytes` as text that is safe to show: UTF-8, with each byte of a control character, a
 * direction override, U+FFFE, U+FFFF or a malformed sequence as \xNN. So is the first byte of what
 * a CI runner obeys: "##[", "##vso[", or a leading "::" with more after it. Acts as snprintf does:
 * it returns the whole length, and terminates what fits. */
DD_API size_t dd_escape(dd_bytes bytes, char *buffer, size_t capacity);

#endif
