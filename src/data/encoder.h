/* The inverse of the decoder. Numbers are as short as they can be. */
#ifndef DD_DATA_ENCODER_H
#define DD_DATA_ENCODER_H

#include "base/output.h"
#include "data/format.h"

void dd_append_header(dd_output *out, const dd_header *header);
void dd_append_record(dd_output *out, const dd_header *header, const dd_record *record);

#endif
