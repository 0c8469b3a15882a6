/* The one decoder of Deep.procrep. */
#ifndef DD_PROCREP_DECODER_H
#define DD_PROCREP_DECODER_H

#include "base/finding_log.h"
#include "data/format.h"
#include "procrep/model.h"

enum {
    DD_PROCREP_VERSION_OFFSET = sizeof DD_PROCREP_MAGIC - 1,
    DD_PROCREP_START = DD_PROCREP_VERSION_OFFSET + 2,
    DD_BLOCK_SIZE_BYTES = 4,
};

/* Reads everything after the first line. The model gets the bodies that decode, and the log gets
 * findings for the rest. Unless `observer` is NULL, it sees each field that decodes, in file order.
 */
dd_procrep dd_decode_procrep(dd_finding_log *log, dd_bytes input, dd_dialect dialect,
                             const dd_tracer *observer);

/* The rest is shared by the decoder's files. */

typedef struct {
    dd_finding_log *log;
    dd_bytes input;
    dd_procrep model;
    dd_cursor cursor;
    dd_fault fault;
    dd_tracer tracer;
    const dd_tracer *observer;
    const dd_module *module;
    uint8_t flags;         /* The flags of the body that is being read. */
    uint8_t type_dialects; /* A bit for each way of numbering types that all tables so far fit. */
    bool overran; /* A body was read past its block. That is tried once, to keep the time linear. */
} dd_procrep_decoder;

/* body.c: dd_read_block reads a block's size and returns its contents, and dd_read_body decodes the
 * contents of a body's block and returns the offset at which they end, or 0. */
dd_bytes dd_read_block(dd_cursor *c);
size_t dd_read_body(dd_procrep_decoder *d, dd_body *body, dd_cursor cursor);
uint32_t dd_read_string_ref(const dd_procrep_decoder *d, dd_cursor *c);
uint32_t dd_read_type_ref(dd_cursor *c, uint64_t type_count);

/* tables.c: reads the two tables of version 6. */
void dd_read_tables(dd_procrep_decoder *d, dd_module *module);

#endif
