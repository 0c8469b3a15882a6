/* Looking for the one small edit that makes a damaged file whole. */
#ifndef DD_RECOVER_CORRECT_H
#define DD_RECOVER_CORRECT_H

#include "read/reading.h"

typedef enum {
    DD_NO_EDIT,
    DD_REPLACE_BYTE,
    DD_DELETE_BYTE,
    DD_INSERT_BYTE,
} dd_edit_kind;

typedef struct {
    dd_edit_kind kind;
    size_t offset;
    uint8_t byte; /* The one that is put in. */
} dd_correction;

enum {
    DD_MOST_SUSPECTS = 8
};

/* The records that the findings point at, by offset. The header's is 0. */
typedef struct {
    size_t offsets[DD_MOST_SUSPECTS];
    size_t count;
    bool sum_is_loose; /* Port counts do not pin some call_seqs, which may be the wrong one. */
    bool may_be_catch; /* A call has a catch's counts, so its callee's label may be wrong. */
} dd_suspects;

/* Whether a file is valid, and in the runtime's order, numbering and spelling. */
typedef bool dd_whole_test(dd_task *task, dd_bytes input);

dd_correction dd_find_correction(const dd_reading *reading, const dd_suspects *suspects,
                                 dd_whole_test *is_whole);

/* A copy of the input with the edit made. */
dd_bytes dd_corrected(dd_task *task, dd_bytes input, dd_correction correction);

#endif
