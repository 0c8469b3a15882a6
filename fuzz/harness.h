/* What the fuzz targets share. A target is one function, which aborts if a property fails. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <stdlib.h>

#include "base/bytes.h"
#include "deepdata.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(property) ((property) ? (void)0 : property_failed(#property, __FILE__, __LINE__))
_Noreturn void property_failed(const char *property, const char *file, int line);

/* Bytes on the heap with no slack after them, so that ASan sees a read of one too many. */
typedef struct {
    uint8_t *data;
    size_t size;
} buffer;

void append(buffer *b, dd_bytes bytes);
__attribute__((format(printf, 2, 3))) void say(buffer *out, const char *format, ...);
dd_sink sink_into(buffer *b);

static inline dd_bytes bytes_of(buffer b)
{
    return (dd_bytes){b.data, b.size};
}

/* How many bytes at the start two files share. */
static inline size_t common_start(dd_bytes a, dd_bytes b)
{
    size_t n = 0;
    while (n < a.size && n < b.size && a.data[n] == b.data[n]) {
        n++;
    }
    return n;
}

/* A seed that depends only on the input, so that every run can be replayed. */
uint64_t seed_from(dd_bytes input);

/* One input does not pay for every heavy check. This says whether it is the turn of check `turn`
 * out of `turns`, by a hash of the input. A replay sets `every_turn`, and so runs them all. */
bool has_turn(uint64_t seed, unsigned turn, unsigned turns);
extern bool every_turn;

/* Options whose allocator counts. No call may hold more than this for an input of n bytes. */
#define MOST_MEMORY(n) (((size_t)3 << 20) + 128 * (n))

typedef struct {
    dd_options options;
    size_t held;
    size_t most;
} meter;

void start_meter(meter *m, size_t input_size);

/* Requires that nothing is still held. */
void stop_meter(const meter *m);

/* Requires UTF-8 with no direction override, and no control character but, if `lines`, line feeds.
 * Every check that text stays text comes here. */
void require_safe_text(dd_bytes text, bool lines);

/* Whether `shown` is the whole text, or enough of its start to be of use and an ellipsis. */
bool is_whole_or_cut(dd_bytes shown, dd_bytes whole);
enum {
    LEAST_KEPT = 32
};

/* Requires that the findings lie in the input, are safe to show and agree with the status. Frees
 * them. */
void require_sound_findings(dd_findings *findings, dd_status status, size_t input_size);

/* Requires that the library and the reference checker say the same of a file. Returns whether it
 * decodes. */
bool require_agreement(dd_bytes file);

#endif
