/* The one decoder of Deep.procrep. */
#ifndef DD_PROCREP_DECODER_H
#define DD_PROCREP_DECODER_H

#include "base/finding_log.h"
#include "data/format.h"
#include "procrep/model.h"

enum {
    DD_PROCREP_VERSION_OFFSET = sizeof DD_PROCREP_MAGIC - 1,
    DD_PROCREP_START = DD_PROCREP_VERSION_OFFSET + 2,
};

/* Reads all after the first line. The model has the bodies that decode; the report says what is
 * wrong with the rest. */
dd_procrep dd_decode_procrep(dd_finding_log *log, dd_bytes input, dd_dialect dialect);

/* The rest is shared by the decoder's files. */

typedef struct {
    dd_finding_log *log;
    dd_bytes input;
    dd_procrep model;
    dd_cursor cursor;
    dd_fault fault;
    dd_tracer tracer;
    const dd_module *module;
    uint8_t flags;         /* Of the body in hand. */
    uint8_t type_dialects; /* A bit for each way of numbering types that all tables so far fit. */
    bool overran; /* A body was read past its block. That is tried once, to keep the time linear. */
} dd_procrep_decoder;

/* A number of 31 bits, which is all that a procrep's have. */
static inline uint64_t dd_read_small_number(dd_cursor *c, dd_field field)
{
    const size_t offset = dd_offset(c);
    const uint64_t value = dd_read_number(c, field);
    return value <= INT32_MAX ? value
                              : dd_fail(c, DD_NUMBER_TOO_LARGE, field, offset, value, INT32_MAX);
}

/* body.c. The first reads what a body's block holds. */
void dd_read_body(dd_procrep_decoder *d, dd_body *body);
uint32_t dd_read_string_ref(const dd_procrep_decoder *d, dd_cursor *c);
uint32_t dd_read_type_ref(dd_cursor *c, uint64_t type_count);

/* tables.c: reads the two tables of version 6. */
void dd_read_tables(dd_procrep_decoder *d, dd_module *module);

/* decoder.c: reads a block's size, and returns the bytes within it. */
dd_bytes dd_read_block(dd_cursor *c);

#endif
