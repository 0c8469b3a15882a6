/* The header, after a first line of each version; and first lines of every other kind. */
#include "data/decoder.h"
#include "data/first_line.h"
#include "generators/pieces.h"
#include "oracles/procrep_unit.h"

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

static void check_first_line(dd_bytes input)
{
    dd_random random = {seed_from(input)};
    buffer file = {0};
    if (dd_chance(&random, 70)) {
        append_piece(&file, DD_DATA_MAGIC "|" DD_PROCREP_MAGIC, &random);
        append_piece(&file, "0|1|4|5|6|7|8|9|10|88|99|08|05|123456789|1234567890||/|:", &random);
        append_piece(&file, "\n|\n|\r\n|\r|| ", &random);
    } else {
        append_piece(&file,
                     "|\037\213|\3757zXZ|(\265/\375|BZh|Mercury deep|" DD_ANY_MAGIC
                     "data|" DD_ANY_MAGIC "data |" DD_ANY_MAGIC "procrep",
                     &random);
    }
    append(&file, dd_slice(input, 0, dd_chance(&random, 70) ? input.size : 0));
    require_agreement(bytes_of(file));
    check_procrep(bytes_of(file));
    free(file.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    buffer file = {0};
    const uint32_t version = DD_OLDEST_FORMAT + (size > 0 ? data[0] : 1U) % DD_VERSION_COUNT;
    append(&file, dd_bytes_of(DD_DATA_MAGIC));
    append(&file, dd_bytes_of(dd_line_ending_for(version).text));
    append(&file, dd_after((dd_bytes){data, size}, dd_min(size, 1)));
    dd_header header;
    dd_fault fault;
    if (dd_decode_header(bytes_of(file), &header, &fault, NULL)) {
        check_written_back(&header, dd_slice(bytes_of(file), 0, header.size));
    }
    require_agreement(bytes_of(file));
    free(file.data);
    check_first_line((dd_bytes){data, size});
    return 0;
}
