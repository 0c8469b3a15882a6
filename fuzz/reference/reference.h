/* A second, deliberately plain decoder and rule checker for Deep.data. It was written from spec/
 * alone and shares no code with src/, so that the two can be held against each other. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    REFERENCE_MOST_CODES = 16
};

typedef struct {
    bool decodes; /* By spec/format.md, to the last byte. */
    bool valid;   /* By spec/rules.md. */

    /* If it decodes: */
    uint64_t records[5];      /* How many there are of each tag, the end token's included. */
    uint64_t counter_sums[8]; /* Of all CSDs, from exits to words in file order, modulo 2^64. */

    /* If it is valid: the codes of the warnings and notes that it draws, each once. */
    const char *codes[REFERENCE_MOST_CODES];
    size_t code_count;
} reference_verdict;

reference_verdict reference_check(const uint8_t *data, size_t size);

#endif
