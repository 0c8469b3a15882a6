/* Finding a field's bytes by decoding its record again, so that no offsets need to be stored. */
#ifndef DD_DATA_LOCATE_H
#define DD_DATA_LOCATE_H

#include "data/decoder.h"

/* The `nth` field of that name, counting from 0, in the record at `offset`, or in the header if
 * `offset` is 0. A record without such a field gives its first byte. */
dd_place dd_locate(dd_decoder *decoder, size_t offset, dd_field field, size_t nth);

/* Which FIELD_COUNTER a counter is, under this mask. */
size_t dd_counter_position(uint64_t mask, dd_counter counter);

/* Which FIELD_TABLE_SIZE the size of this kind's table is. */
size_t dd_table_position(dd_kind kind);

/* Tells `tracer` of each field of the record at `offset`, or of the header if `offset` is 0. */
void dd_trace_at(dd_decoder *decoder, size_t offset, const dd_tracer *tracer);

#endif
