/* The wrapping that takes every input to the decoder of one kind of record. */
#ifndef FUZZ_ORACLES_UNIT_H
#define FUZZ_ORACLES_UNIT_H

#include "harness.h"

/* The input's first byte picks the version, the coverage mode and the word size. What is left of
 * it, from 0 to 21, is for a target to pick a kind with. */
uint8_t kind_picked_by(dd_bytes input, uint8_t kinds);

/* Checks the record that is `prefix` followed by the rest of the input: on its own, and then in
 * the place of the record with its kind and id in a valid file. */
void check_unit(dd_bytes prefix, dd_bytes input);

#endif
