/* What the files of recover/ share while they get one reader past damage. */
#ifndef DD_RECOVER_RECOVERY_H
#define DD_RECOVER_RECOVERY_H

#include "read/reader.h"
#include "recover/resume.h"

enum {
    DD_ZERO_BLOCK = 16, /* This many zeros in a row are no accident. */
    DD_FEW_RECORDS = 8  /* More false records than this do not stay in step by luck. */
};

typedef struct {
    dd_reader *reader;
    dd_reading *reading;
    dd_searcher searcher;
    size_t run_start;      /* Where records last resumed. */
    uint64_t order_known;  /* How many records were sampled to tell whether the file is in order, */
    uint64_t order_broken; /* and how many of those were out of it. */
    size_t second_file;    /* The offset of the next first line, as far as it was looked for. */
    bool is_joined;        /* That line starts another file. */
} dd_recovery;

/* gap.c: a gap that starts at the reader's offset, with what is known before the search. */
dd_gap dd_describe_trouble(dd_recovery *r);

/* Whether the gap's first record would end beyond the file, as a cut one does. */
bool dd_overruns(const dd_gap *gap);

/* Notes how far the numbering jumps across a gap. `passed` counts the records that decode in it. */
void dd_measure_jump(const dd_recovery *r, const dd_resumption *next, const uint64_t *passed,
                     dd_gap *gap);

/* Says what befell the bytes of a gap, and sets its symptom. */
dd_code dd_name_cause(const dd_recovery *r, const dd_resumption *next, dd_gap *gap);

/* Corrects the causes of a reading's gaps by what only the whole file shows. */
void dd_review_gaps(dd_reading *reading);

/* other_file.c: sets the searcher's limit to where a second file starts, or to the end. */
void dd_stop_at_second_file(dd_recovery *r, const dd_gap *gap);

/* Whether the bytes from the reader's offset to that limit are the end of a longer run. */
bool dd_is_other_runs_tail(const dd_recovery *r, const dd_gap *gap);

#endif
