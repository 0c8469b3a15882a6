/* What `validate` says of one file, and the formats in which it can say that. */
#ifndef CLI_FORMATS_VERDICT_H
#define CLI_FORMATS_VERDICT_H

#include "formats/findings.h"

/* How a procrep compares with its profile. */
typedef struct {
    dd_pairing pairing;
    dd_flow flow;
} comparison;

typedef struct {
    const char *name;
    exit_status status;
    const char *problem; /* Why there is no answer. If it is set, `in` and `pair` are not. */
    const input *in;
    dd_findings findings;
    const comparison *pair; /* NULL unless this file was held against the other of a pair. */
    bool lacks_profile;     /* It would have been, if the profile were valid. */
} verdict;

/* How many files got each status, from EXIT_FINE to EXIT_NO_ANSWER. */
typedef struct {
    uint64_t files[EXIT_NO_ANSWER + 1];
    bool is_shown;
    exit_status status; /* That of the whole run. */
} tally;

/* `kept` is an array in which a format may keep what it cannot print yet. */
typedef struct {
    void (*add)(const verdict *v, json_t *kept);
    void (*end)(const tally *t, json_t *kept);
} verdict_format;

extern const verdict_format text_format;
extern const verdict_format json_format;
extern const verdict_format github_format;
extern const verdict_format sarif_format;

/* verdict_text.c */
void print_tally(channel *stream, const tally *t);

/* A finding's message, and for a compressed file what its offsets mean. The caller frees it. */
char *message_with_note(const verdict *v, const dd_finding *finding);

#endif
