/* Finding which of a donor's procedures each of a wreck's is. */
#ifndef DD_REPAIR_MATCHER_H
#define DD_REPAIR_MATCHER_H

#include "repair/wreck.h"

typedef struct {
    uint32_t *ours;        /* By the donor's procedure; 0 if it has no match. */
    uint32_t *theirs;      /* By the wreck's. */
    const char **evidence; /* By the wreck's. */
} dd_matches;

/* Returns DD_WRONG_DONOR, with the report's objection set, if the evidence contradicts it. */
dd_status dd_match_procs(dd_wreck *w, const dd_profile *donor, dd_matches *matches);

/* What the wreck knows of one of its procedures, in the terms of a PS. */
typedef struct {
    bool known;        /* If not, anything fits. */
    bool counts_known; /* The number of coverage points is, too. */
    uint32_t site_count;
    uint32_t point_count;
    const uint8_t *kinds;    /* DD_ANY_KIND where a site is lost. */
    const uint32_t *callees; /* By site: the wreck's procedure; 0 if none is known. */
} dd_outline;

enum {
    DD_ANY_KIND = UINT8_MAX
};

/* outline.c. By procedure. One whose records disagree, or were mended, is not known. */
dd_outline *dd_outline_procs(const dd_wreck *w, const dd_profile *donor);

#endif
