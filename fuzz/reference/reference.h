/* A second, deliberately plain decoder and rule checker for Deep.data. It was written from spec/
 * alone and shares no code with src/, so that the two can be held against each other. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The errors of spec/rules.md, in its order. RULE_BAD_ID stands for both of its first two rules on
 * ids, which share their codes. breaches.c has the codes. */
typedef enum {
    RULE_BAD_FLAGS,
    RULE_BAD_MASK,
    RULE_COUNTER_RANGE,
    RULE_NUL_IN_STRING,
    RULE_BAD_GOAL_PATH,
    RULE_BAD_NAME,
    RULE_BAD_INTERFACE_FLAG,
    RULE_BAD_COVERAGE_TYPE,
    RULE_DUPLICATE_COVERAGE_POINT,
    RULE_BAD_ID,
    RULE_SHARED_CSD,
    RULE_UNOWNED_CSD,
    RULE_SHARED_CSS,
    RULE_UNOWNED_CSS,
    RULE_SLOT_COUNT_MISMATCH,
    RULE_SLOT_KIND_MISMATCH,
    RULE_COVERAGE_COUNT_MISMATCH,
    RULE_CALLEE_MISMATCH,
    RULE_BAD_ROOT,
    RULE_ROOT_CALLED,
    RULE_UNREACHABLE,
    RULE_CLIQUE_ENTRIES,
    RULE_CALLS_MISMATCH,
    RULE_CALL_SEQS_SUM,
    RULE_QUANTA_SUM,
    RULE_COUNT
} reference_rule;

typedef struct {
    reference_rule decided; /* The rules from this one on have no meaning, given those broken. */
    bool broken[RULE_COUNT];
} reference_breaches;

typedef struct {
    bool decodes; /* By spec/format.md, to the last byte. */
    bool valid;   /* By spec/rules.md. */

    /* If it decodes: */
    uint64_t records[5];      /* How many there are of each tag, the end token's included. */
    uint64_t counter_sums[8]; /* Of all CSDs, from exits to words in file order, modulo 2^64. */
} reference_verdict;

reference_verdict reference_check(const uint8_t *data, size_t size);

#endif
