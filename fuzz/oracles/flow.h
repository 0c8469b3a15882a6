/* Holds the library to spec/flow.md, on a generated pair whose counts may have been changed. */
#ifndef FUZZ_ORACLES_FLOW_H
#define FUZZ_ORACLES_FLOW_H

#include "oracles/findings.h"
#include "reference/goal_tags.h"
#include "reference/procrep.h"
#include "reference/shown.h"

typedef struct goal {
    ref_goal *read;
    struct goal *end; /* The goals within this one follow it, up to here. */
    char path[80];    /* With '|' for the number of functors in a step into a switch. */
    size_t parts, slot, points[2]; /* A slot or point counts from 1, and is 0 for none. */
} goal;

typedef struct {
    ref_body read;
    goal *goals; /* NULL if the procedure has no body. */
} body;

bool names_body(const dd_finding *f, const body *b);

/* `bodies` goes by the id of a PS. Returns how many contexts and procedures break a rule. */
size_t check_flow(dd_bytes data, dd_bytes procrep, const body *bodies);

#endif
