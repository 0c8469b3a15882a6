/* A model of any file, for the reports that also work on a damaged one. */
#ifndef DD_REPAIR_RESCUE_H
#define DD_REPAIR_RESCUE_H

#include "base/finding_log.h"
#include "data/model.h"
#include "repair/remains.h"

typedef struct {
    dd_remains remains;  /* Its header's version is 0 if that does not decode. */
    dd_profile *profile; /* Sound, though its tables may have unused items. NULL if none is left. */
    bool *at_fault;      /* By node. NULL for a valid file. */
} dd_rescued;

/* Checks a file into an empty log, and if it is invalid, mends it as repair would. */
dd_rescued dd_rescue(dd_finding_log *log, dd_bytes input);

#endif
