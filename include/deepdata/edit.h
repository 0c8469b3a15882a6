/* Writing profiles anew, and comparing them.
 *
 * A function here that takes `input` first checks it as dd_validate does, and writes nothing
 * unless it is valid. */
#ifndef DEEPDATA_EDIT_H
#define DEEPDATA_EDIT_H

#include "profile.h"

/* The outcome of comparing what would be written with a file. */
typedef struct {
    bool same;
    size_t offset; /* The first byte that differs. */
    DD_RESERVED(4, 4);
} dd_match;

/* Compares `input` with what dd_write makes of it. The two differ only where a warning reports an
 * unusual encoding, such as a padded number. */
DD_API dd_status dd_roundtrip(dd_bytes input, dd_match *match, dd_findings *findings,
                              const dd_options *options);

/* Writes the canonical form of spec/canonical.md, or returns DD_AMBIGUOUS if the search for it
 * exceeds the budget stated there. The outcome depends only on the profile's meaning. */
DD_API dd_status dd_canonicalize(dd_bytes input, dd_sink sink, dd_findings *findings,
                                 const dd_options *options);

/* Compares `input` with its canonical form. */
DD_API dd_status dd_check_canonical(dd_bytes input, dd_match *match, dd_findings *findings,
                                    const dd_options *options);

/* Writes `input` in another version, changing no other byte. `*lost` is set to the number of call
 * sites with a value that it cannot hold, as version 8 cannot a file name. */
DD_API dd_status dd_convert(dd_bytes input, uint32_t version, dd_sink sink, uint64_t *lost,
                            dd_findings *findings, const dd_options *options);

/* What dd_drop_coverage left out. */
typedef struct {
    uint64_t file_names; /* As `*lost` of dd_convert. */
    uint64_t coverage_points;
    DD_RESERVED(8, 4);
} dd_dropped;

/* Acts as dd_convert does, and also leaves out every coverage point and count. A `version` of 0
 * keeps the input's. */
DD_API dd_status dd_drop_coverage(dd_bytes input, uint32_t version, dd_sink sink,
                                  dd_dropped *dropped, dd_findings *findings,
                                  const dd_options *options);

/* Sets `*same` to whether two profiles have one meaning. If not, writes a short account in lines
 * of text. Returns DD_AMBIGUOUS if neither has a canonical form and the comparison could establish
 * neither that they are the same nor that they differ. */
DD_API dd_status dd_diff(const dd_profile *a, const dd_profile *b, bool *same, dd_sink account,
                         const dd_options *options);

/* What two runs that did the same work may differ in. */
enum {
    DD_IGNORE_QUANTA = 1, /* All that the clock gave, and its rate. */
    DD_IGNORE_PROGRAM = 2 /* The name under which the program was started. */
};

/* Acts as dd_diff does on profiles that lack what the bits of `ignored` name. */
DD_API dd_status dd_diff_ignoring(const dd_profile *a, const dd_profile *b, uint64_t ignored,
                                  bool *same, dd_sink account, const dd_options *options);

enum {
    DD_FEWEST_PROCS = 12
};

/* The dialects of spec/procrep.md that can be generated. */
enum {
    DD_NO_PROCREP,
    DD_PROCREP_5B,
    DD_PROCREP_5C,
    DD_PROCREP_6,
};

/* The name of each module in a generated procrep starts with this. */
#define DD_GENERATED_MODULE "deepdata_generated"

/* What dd_generate makes. Equal recipes give equal bytes. */
typedef struct {
    uint64_t program_seed; /* This seed and `procs` decide the program. */
    uint64_t run_seed;     /* This seed decides the calls of the run. */
    uint32_t procs;        /* At least DD_FEWEST_PROCS; or 0 for a number that suits `csds`. */
    uint32_t csds;
    uint32_t version;
    dd_coverage coverage;
    uint64_t
        procrep; /* With a dialect, the program has bodies, and running them gives the counts. */
    DD_RESERVED(15, 8);
} dd_recipe;

/* Writes a healthy profile, by simulating a run under the rules of Mercury's runtime. */
DD_API dd_status dd_generate(const dd_recipe *recipe, dd_sink sink, const dd_options *options);

/* Writes the procrep of that profile. The recipe must name a dialect. */
DD_API dd_status dd_generate_procrep(const dd_recipe *recipe, dd_sink sink,
                                     const dd_options *options);

#endif
