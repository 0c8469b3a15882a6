/* The work of `validate` on a file or a pair, apart from all that it prints. */
#ifndef CLI_CHECKING_H
#define CLI_CHECKING_H

#include "formats/verdict.h"
#include "io/workers.h"

typedef struct {
    const char *path;
    const char *procrep_path; /* NULL for a file that is checked alone. */
    bool names_procrep;       /* The user gave that path, so it may be a pipe. */
    const dd_profile *donor;  /* May be NULL, like the next. */
    const dd_bodies *bodies;
} check_request;

typedef struct {
    input in;
    bool is_read; /* If not, `in` says why, and there are no findings. */
    dd_status status;
    dd_findings findings;
} checked_file;

typedef struct {
    checked_file file;
    checked_file procrep;
    bool is_compared; /* The profile is valid and had a procrep, so `pair` is set. */
    comparison pair;
} check_result;

/* Returns once the job has its turn. */
void check_in_turn(const arguments *args, check_request request, turn *own, check_result *result);
void free_check_result(check_result *result);

#endif
