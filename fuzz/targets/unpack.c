/* Any bytes unpack within the limit, to the same contents whatever the size of the reads. Whole
 * streams concatenate, and a damaged one does not pass with other contents. */
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/io/contents.h"
#include "harness.h"

enum {
    LIMIT = 1 << 18,
    LONG_READ = 1 << 16
};

typedef struct {
    buffer out;
    fault_kind fault;
    bool packed;
} outcome;

static outcome unpack(dd_bytes file, size_t room, uint64_t limit)
{
    static uint8_t piece[LONG_READ];
    const int fd = memfd_create("input", 0);
    REQUIRE(fd >= 0 && pwrite(fd, file.data, file.size, 0) == (ssize_t)file.size);
    contents c;
    start_contents(&c, fd, limit);
    buffer out = {0};
    for (size_t got = 0; (got = read_contents(&c, piece, room)) > 0;) {
        REQUIRE(got <= room);
        append(&out, (dd_bytes){piece, got});
    }
    REQUIRE(read_contents(&c, piece, room) == 0 && c.size == out.size && c.size <= limit);
    REQUIRE((c.from.fault == NO_FAULT) == (c.from.problem[0] == '\0'));
    require_safe_text(dd_bytes_of(c.from.problem), false);
    end_contents(&c);
    close(fd);
    return (outcome){out, c.from.fault, c.packed != NULL};
}

static bool begins(dd_bytes whole, buffer part)
{
    return part.size == 0 || (part.size <= whole.size && part.data != NULL && whole.data != NULL &&
                              memcmp(part.data, whole.data, part.size) == 0);
}

static bool equals(dd_bytes whole, buffer part)
{
    return part.size == whole.size && begins(whole, part);
}

/* These two free the outcome. */
static void require_whole(outcome o, dd_bytes expected)
{
    REQUIRE(o.fault == NO_FAULT && equals(expected, o.out));
    free(o.out.data);
}

static void require_part(outcome o, fault_kind fault, dd_bytes whole)
{
    REQUIRE(o.fault == fault || !o.packed);
    REQUIRE(!o.packed || begins(whole, o.out));
    free(o.out.data);
}

static buffer doubled(dd_bytes bytes)
{
    buffer b = {0};
    append(&b, bytes);
    append(&b, bytes);
    return b;
}

/* Streams may be joined, and padded with zeros. Other bytes after them are a fault that costs none
 * of the contents. */
static void check_concatenation(dd_bytes stream, dd_bytes whole)
{
    buffer streams = doubled(stream);
    const buffer both = doubled(whole);
    append(&streams, (dd_bytes){(const uint8_t *)"\0\0\0", 3});
    require_whole(unpack(bytes_of(streams), LONG_READ, both.size), bytes_of(both));
    append(&streams, dd_bytes_of("\n"));
    const outcome o = unpack(bytes_of(streams), LONG_READ, both.size);
    REQUIRE(o.fault == FAULT_DAMAGE && equals(bytes_of(both), o.out));
    free(o.out.data);
    free(streams.data);
    free(both.data);
}

static void check_whole_stream(dd_bytes stream, dd_bytes whole, uint64_t seed)
{
    require_whole(unpack(stream, 1 + whole.size / 64 + seed % 100, whole.size), whole);
    if (whole.size > 0) {
        require_part(unpack(stream, LONG_READ, whole.size - 1), FAULT_NO_ANSWER, whole);
    }
    /* A last zero may be padding, so the cut takes the last byte that is not one. */
    size_t last = stream.size - 1;
    while (stream.data[last] == 0) {
        last--;
    }
    require_part(unpack((dd_bytes){stream.data, last}, LONG_READ, LIMIT), FAULT_DAMAGE, whole);
    check_concatenation(stream, whole);
}

static buffer gzipped(dd_bytes bytes)
{
    z_stream z = {.next_in = (Bytef *)bytes.data, .avail_in = (uInt)bytes.size};
    REQUIRE(deflateInit2(&z, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    z.avail_out = (uInt)deflateBound(&z, bytes.size);
    uint8_t *data = malloc(z.avail_out);
    z.next_out = data;
    REQUIRE(data != NULL && deflate(&z, Z_FINISH) == Z_STREAM_END);
    deflateEnd(&z);
    return (buffer){data, z.total_out};
}

/* Mutation seldom makes a whole stream, so the input also serves as the contents of one. */
static void check_as_contents(dd_bytes input, uint64_t seed)
{
    const buffer stream = gzipped(input);
    check_whole_stream(bytes_of(stream), input, seed);
    stream.data[seed % stream.size] ^= (uint8_t)(1 + (seed >> 32) % 255);
    const outcome o = unpack(bytes_of(stream), LONG_READ, LIMIT);
    REQUIRE(!o.packed || o.fault != NO_FAULT || equals(input, o.out));
    free(o.out.data);
    free(stream.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size < LIMIT ? size : LIMIT};
    const uint64_t seed = seed_from(input);
    const outcome o = unpack(input, LONG_READ, LIMIT);
    REQUIRE(o.packed || (o.fault == NO_FAULT && equals(input, o.out)));
    if (o.packed && o.fault == NO_FAULT) {
        check_whole_stream(input, bytes_of(o.out), seed);
    }
    free(o.out.data);
    check_as_contents(input, seed);
    return 0;
}
