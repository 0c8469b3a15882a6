/* A model of any file, for the reports that also work on a damaged one. */
#ifndef DD_REPAIR_REPAIR_H
#define DD_REPAIR_REPAIR_H

#include "check/validate.h"

typedef struct {
    dd_reading reading; /* Its profile is NULL if the file has no header and no records. */
    dd_header header;   /* As it was read, before any mending. */
    bool has_graph;     /* The profile is sound, though its tables may have blank rows. */
    bool *at_fault;     /* By PD. NULL for a valid file. */
} dd_any_profile;

/* Checks a file into an empty log, and if it is invalid, salvages its records. */
dd_any_profile dd_load_or_salvage(dd_finding_log *log, dd_bytes input);

#endif
