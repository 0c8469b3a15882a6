/* Finding which of a donor's PSs each PS of a damaged profile is. */
#ifndef DD_REPAIR_MATCHER_H
#define DD_REPAIR_MATCHER_H

#include "repair/salvage.h"

typedef struct {
    uint32_t *ours;       /* By the donor's PS: the damaged profile's, or 0. */
    uint32_t *theirs;     /* The other way round. */
    const char **reasons; /* By the damaged profile's PS. */
} dd_matches;

/* Returns DD_WRONG_DONOR, with the report's objection set, if too much contradicts the donor. */
dd_status dd_match_pss(dd_salvage *s, const dd_profile *donor, dd_matches *matches);

#endif
