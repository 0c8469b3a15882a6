/* Writing profiles anew, and comparing them. */
#ifndef DEEPDATA_EDIT_H
#define DEEPDATA_EDIT_H

#include "profile.h"

/* The outcome of comparing what would be written with a file. */
typedef struct {
    bool same;
    size_t offset; /* The first byte that differs. */
} dd_match;

/* Loads `input` as dd_load does, and on DD_OK compares it with what dd_write makes of it. They
 * differ only where the findings warn of a spelling. */
DD_API dd_status dd_roundtrip(dd_bytes input, dd_match *match, dd_findings *findings,
                              const dd_options *options);

#endif
