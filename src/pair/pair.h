/* A profile with its procrep. */
#ifndef DD_PAIR_PAIR_H
#define DD_PAIR_PAIR_H

#include "check/procrep.h"

#define DD_NO_GOAL UINT32_MAX

/* Follows the goal paths of a profile in a valid procrep. */
typedef struct dd_matcher dd_matcher;
dd_matcher *dd_match_bodies(dd_task *task, const dd_procrep *procrep, const dd_profile *profile);

/* Reports, as one finding, where the two differ. The rest is only for a pair that has passed. */
dd_pairing dd_check_pair(dd_finding_log *log, const dd_matcher *fresh);

/* Two files that are valid and of one build. They belong to the task. */
typedef struct {
    dd_profile *profile;
    dd_procrep procrep;
    dd_matcher *matcher;
} dd_pair;

typedef enum {
    DD_PAIR_MATCHES,
    DD_PAIR_DIFFERS,
    DD_PAIR_INVALID
} dd_pair_verdict;

/* Checks and loads both files, for a caller that needs no findings. */
dd_pair_verdict dd_open_pair(dd_task *task, dd_bytes profile, dd_bytes procrep, dd_pair *pair);

/* Returns NULL unless just one body and one PS have the label of `ps`. */
const dd_body *dd_body_of(const dd_matcher *m, uint32_t ps);

/* Returns DD_NO_GOAL for a path that repair made up. */
uint32_t dd_goal_at(dd_matcher *m, const dd_body *body, dd_bytes path);

#endif
