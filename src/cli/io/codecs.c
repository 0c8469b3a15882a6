#include "io/codecs.h"

#include <bzlib.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    MOST_XZ_MEMORY = 1600 << 20, /* The largest dictionary that xz writes has 1,536 MiB. */
    ZSTD_BLOCK_HEADER = 3
};

union decoder {
    lzma_stream xz;
    z_stream gzip;
    ZSTD_DStream *zstd;
    bz_stream bzip2;
};

decoder *new_decoder(void)
{
    return must(calloc(1, sizeof(decoder)));
}

static void advance(transfer *t, size_t in_left, size_t out_left)
{
    *t = (transfer){t->in + (t->in_size - in_left), in_left, t->out + (t->out_size - out_left),
                    out_left};
}

static bool always(const uint8_t head[STREAM_HEAD])
{
    (void)head;
    return true;
}

static bool begin_gzip(decoder *d)
{
    return (d->gzip.state != NULL ? inflateReset(&d->gzip)
                                  : inflateInit2(&d->gzip, GZIP_WINDOW_BITS)) == Z_OK;
}

static step_result step_gzip(decoder *d, transfer *t)
{
    z_stream *z = &d->gzip;
    z->next_in = t->in;
    z->avail_in = (uInt)t->in_size;
    z->next_out = t->out;
    z->avail_out = (uInt)t->out_size;
    const int result = inflate(z, Z_NO_FLUSH);
    advance(t, z->avail_in, z->avail_out);
    return result == Z_OK || result == Z_BUF_ERROR ? STEP_MORE
           : result == Z_STREAM_END                ? STEP_END
           : result == Z_MEM_ERROR                 ? STEP_NO_MEMORY
                                                   : STEP_CORRUPT;
}

static void end_gzip(decoder *d)
{
    inflateEnd(&d->gzip);
}

static bool xz_has_checksum(const uint8_t head[STREAM_HEAD])
{
    const lzma_check check = (lzma_check)(head[7] & LZMA_CHECK_ID_MAX);
    return check != LZMA_CHECK_NONE && lzma_check_is_supported(check);
}

static bool begin_xz(decoder *d)
{
    return lzma_stream_decoder(&d->xz, MOST_XZ_MEMORY, 0) == LZMA_OK;
}

static step_result step_xz(decoder *d, transfer *t)
{
    lzma_stream *z = &d->xz;
    z->next_in = t->in;
    z->avail_in = t->in_size;
    z->next_out = t->out;
    z->avail_out = t->out_size;
    const lzma_ret result = lzma_code(z, LZMA_RUN);
    advance(t, z->avail_in, z->avail_out);
    return result == LZMA_OK || result == LZMA_BUF_ERROR                   ? STEP_MORE
           : result == LZMA_STREAM_END                                     ? STEP_END
           : result == LZMA_MEM_ERROR                                      ? STEP_NO_MEMORY
           : result == LZMA_MEMLIMIT_ERROR || result == LZMA_OPTIONS_ERROR ? STEP_UNSUPPORTED
                                                                           : STEP_CORRUPT;
}

static void end_xz(decoder *d)
{
    lzma_end(&d->xz);
}

/* pzstd starts with such a frame, which has sixteen magic numbers and no contents. */
static bool is_skippable(const uint8_t *head)
{
    return head[0] >> 4 == 5 && memcmp(head + 1, "\x2a\x4d\x18", 3) == 0;
}

static bool zstd_has_checksum(const uint8_t head[STREAM_HEAD])
{
    return is_skippable(head) || (head[4] & 4) != 0;
}

/* After the end of a frame, libzstd is ready for the next. */
static bool begin_zstd(decoder *d)
{
    d->zstd = d->zstd != NULL ? d->zstd : ZSTD_createDStream();
    return d->zstd != NULL;
}

/* A call that fails does not say what it wrote before the fault. So one call drains the decoder,
 * and only then another feeds it, up to the end of a block. The size that libzstd asks for would
 * include the header of the next. */
static step_result step_zstd(decoder *d, transfer *t)
{
    ZSTD_inBuffer in = {t->in, 0, 0};
    ZSTD_outBuffer out = {t->out, t->out_size, 0};
    size_t wanted = ZSTD_decompressStream(d->zstd, &out, &in);
    if (!ZSTD_isError(wanted) && wanted > 0 && out.pos == 0) {
        wanted = wanted > ZSTD_BLOCK_HEADER ? wanted - ZSTD_BLOCK_HEADER : 1;
        in.size = wanted < t->in_size ? wanted : t->in_size;
        wanted = ZSTD_decompressStream(d->zstd, &out, &in);
    }
    advance(t, t->in_size - in.pos, t->out_size - out.pos);
    switch (ZSTD_getErrorCode(wanted)) {
    case ZSTD_error_no_error:
        return wanted > 0 ? STEP_MORE : STEP_END;
    case ZSTD_error_memory_allocation:
        return STEP_NO_MEMORY;
    case ZSTD_error_frameParameter_windowTooLarge:
    case ZSTD_error_dictionary_wrong:
        return STEP_UNSUPPORTED;
    default:
        return STEP_CORRUPT;
    }
}

static void end_zstd(decoder *d)
{
    ZSTD_freeDStream(d->zstd);
}

static void end_bzip2(decoder *d)
{
    BZ2_bzDecompressEnd(&d->bzip2);
}

static bool begin_bzip2(decoder *d)
{
    end_bzip2(d);
    return BZ2_bzDecompressInit(&d->bzip2, 0, 0) == BZ_OK;
}

static step_result step_bzip2(decoder *d, transfer *t)
{
    bz_stream *z = &d->bzip2;
    z->next_in = (char *)t->in;
    z->avail_in = (unsigned)t->in_size;
    z->next_out = (char *)t->out;
    z->avail_out = (unsigned)t->out_size;
    const int result = BZ2_bzDecompress(z);
    advance(t, z->avail_in, z->avail_out);
    return result == BZ_OK           ? STEP_MORE
           : result == BZ_STREAM_END ? STEP_END
           : result == BZ_MEM_ERROR  ? STEP_NO_MEMORY
                                     : STEP_CORRUPT;
}

const compression compressions[COMPRESSION_COUNT] = {
    {"gzip", ".gz", "\x1f\x8b", always, begin_gzip, step_gzip, end_gzip},
    {"xz", ".xz", "\3757zXZ", xz_has_checksum, begin_xz, step_xz, end_xz},
    {"zstd", ".zst", "\x28\xb5\x2f\xfd", zstd_has_checksum, begin_zstd, step_zstd, end_zstd},
    {"bzip2", ".bz2", "BZh", always, begin_bzip2, step_bzip2, end_bzip2},
};

const compression *compression_of(dd_bytes start)
{
    for (const compression *c = compressions; c < compressions + COMPRESSION_COUNT; c++) {
        const size_t size = strlen(c->magic);
        if (start.size >= size && (memcmp(start.data, c->magic, size) == 0 ||
                                   (c->step == step_zstd && is_skippable(start.data)))) {
            return c;
        }
    }
    return NULL;
}
