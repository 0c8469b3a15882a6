/* The header, after a first line of either version. */
#include "data/decoder.h"
#include "harness.h"

static void check_written_back(const dd_header *header, dd_bytes original)
{
    buffer out = {0};
    REQUIRE(dd_encode_header(header, (dd_padding){0}, sink_into(&out), NULL) == DD_OK);
    REQUIRE(header->padded ? out.size < original.size : dd_same_bytes(bytes_of(out), original));
    dd_header again;
    dd_fault fault;
    REQUIRE(dd_decode_header(bytes_of(out), &again, &fault, NULL) && !again.padded);
    REQUIRE(again.version == header->version && dd_same_bytes(again.program, header->program));
    REQUIRE(again.flags == header->flags &&
            memcmp(again.sizes, header->sizes, sizeof again.sizes) == 0);
    REQUIRE(again.ticks_per_second == header->ticks_per_second && again.root == header->root);
    REQUIRE(again.instrument_quanta == header->instrument_quanta);
    REQUIRE(again.user_quanta == header->user_quanta && again.call_seqs == header->call_seqs);
    free(out.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    buffer file = {0};
    append(&file,
           dd_bytes_of(size > 0 && data[0] % 2 == 0 ? DD_DATA_MAGIC "8\n" : DD_DATA_MAGIC "9\n"));
    append(&file, dd_after((dd_bytes){data, size}, dd_min(size, 1)));
    dd_header header;
    dd_fault fault;
    if (dd_decode_header(bytes_of(file), &header, &fault, NULL)) {
        check_written_back(&header, dd_slice(bytes_of(file), 0, header.size));
    }
    require_agreement(bytes_of(file));
    free(file.data);
    return 0;
}
