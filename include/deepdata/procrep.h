/* Deep.procrep, which holds the body of each procedure. See spec/procrep.md. */
#ifndef DEEPDATA_PROCREP_H
#define DEEPDATA_PROCREP_H

#include "edit.h"

/* How deep the goals of one body may nest. */
#define DD_MAX_NESTING 100000

/* Whether the bytes start as a procrep does, rather than as a Deep.data. */
DD_API bool dd_is_procrep(dd_bytes input);

/* The indices of the two files, in an array that has something for each. */
enum {
    DD_PROFILE_FILE,
    DD_PROCREP_FILE,
    DD_PAIR_FILES
};

/* The numbers of bodies, call sites and coverage points on which the two files agree. */
typedef struct {
    uint64_t bodies;
    uint64_t sites;
    uint64_t points;
    DD_RESERVED(16, 8);
} dd_pairing;

/* Checks a procrep, as dd_validate does a Deep.data. */
DD_API dd_status dd_validate_procrep(dd_bytes input, dd_findings *findings,
                                     const dd_options *options);

/* Checks a procrep and, if it is valid, that it belongs to the executable that wrote `profile`. */
DD_API dd_status dd_validate_pair(dd_bytes procrep, const dd_profile *profile, dd_pairing *pairing,
                                  dd_findings *findings, const dd_options *options);

/* How many contexts had their counts held against the flow of control, and how many are exempt. */
typedef struct {
    uint64_t checked;
    uint64_t skipped;
    /* As in dd_pairing if the procrep draws no finding at all; otherwise 0. */
    uint64_t bodies;
    uint64_t sites;
    uint64_t points;
    DD_RESERVED(13, 7);
    const char *exemption; /* Why all are exempt, as in "the run had threads"; or NULL. */
} dd_flow;

/* Acts as dd_load does on `input`, and adds the findings of spec/flow.md, which need the bodies in
 * `procrep`. All findings are about `input`. A procrep that is invalid or from another build adds
 * no check of the counts, so unless `flow->bodies` is above 0, pass it to dd_validate_pair as well.
 */
DD_API dd_status dd_load_pair(dd_bytes input, dd_bytes procrep, dd_profile **profile, dd_flow *flow,
                              dd_findings *findings, const dd_options *options);

/* A valid procrep, decoded once for many runs. It points into its input, and threads may share it.
 */
typedef struct dd_bodies dd_bodies;

/* Acts as dd_validate_procrep does, and sets `*bodies` if the procrep is valid and to NULL if not.
 */
DD_API dd_status dd_load_procrep(dd_bytes input, dd_bodies **bodies, dd_findings *findings,
                                 const dd_options *options);
DD_API void dd_bodies_free(dd_bodies *bodies);

/* Checks a profile as dd_load_pair does. If the bodies are of another build, that too is a finding
 * about `input`. `flow->bodies` is above 0 only if the two match. */
DD_API dd_status dd_validate_with_bodies(dd_bytes input, const dd_bodies *bodies, dd_flow *flow,
                                         dd_findings *findings, const dd_options *options);

/* Does for a procrep what dd_roundtrip does for a Deep.data. */
DD_API dd_status dd_roundtrip_procrep(dd_bytes input, dd_match *match, dd_findings *findings,
                                      const dd_options *options);

/* Checks a procrep, and lists as text the bodies that decode. Unless `name` is NULL, it lists only
 * the procedures that have it, with or without module, arity and mode, or returns DD_NOT_FOUND. */
DD_API dd_status dd_list_procrep(dd_bytes input, const char *name, dd_sink sink,
                                 dd_findings *findings, const dd_options *options);

#endif
