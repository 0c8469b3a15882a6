/* The properties of a procrep, and wrappings that let every input reach one of its parts. */
#ifndef FUZZ_ORACLES_PROCREP_UNIT_H
#define FUZZ_ORACLES_PROCREP_UNIT_H

#include "harness.h"

/* The reference checker gives the same verdict, and its listing is safe to show. A valid one comes
 * back unless it is padded, and none of its prefixes is valid. Returns the verdict. */
dd_status check_procrep(dd_bytes file);

typedef enum {
    PART_MODULE,  /* All after a module's name. */
    PART_STRINGS, /* A reference to a string, then a string table. */
    PART_BODY,    /* What a body's block holds. */
    PART_GOAL,
} procrep_part;

/* The first byte of the input picks the version and the width of variables. */
void check_procrep_part(procrep_part part, dd_bytes input);

#endif
