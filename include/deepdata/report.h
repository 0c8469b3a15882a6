/* What is in a profile. docs/reports.md defines the figures. */
#ifndef DEEPDATA_REPORT_H
#define DEEPDATA_REPORT_H

#include "caveats.h"
#include "graph.h"
#include "walk.h"

enum {
    DD_HEAVIEST = 10
};

/* A module or procedure, and the bytes of its records. */
typedef struct {
    char name[120];
    uint64_t bytes; /* 0 past the end of a list. */
    DD_RESERVED(4, 2);
} dd_weight;

typedef struct {
    dd_header header; /* If it does not decode, the whole census is 0. */
    uint64_t records[DD_KIND_COUNT];
    uint64_t call_seqs; /* The sum over the calls. The header's figure may have wrapped. */
    uint64_t modules;
    uint64_t procs_run;
    uint64_t sites[DD_CALLBACK + 1]; /* By dd_call_kind. */
    uint64_t points;
    uint64_t points_reached;

    uint64_t cliques;
    uint64_t mutual_cliques; /* The cliques of more than one context. */
    uint64_t largest_clique;
    uint64_t depth;
    uint64_t branches; /* The contexts that call another. */
    uint64_t leaves;   /* The contexts that call none. */

    /* These and the header's size add up to the input's size. The entry for DD_END counts the bytes
     * that are in no record. */
    uint64_t bytes[DD_KIND_COUNT];
    uint64_t string_bytes; /* The bytes in strings, their lengths included. */
    uint64_t numbers;      /* The variable-length numbers, other than the lengths of strings. */
    uint64_t number_bytes;
    dd_weight heaviest_modules[DD_HEAVIEST];
    dd_weight heaviest_procs[DD_HEAVIEST];
    DD_RESERVED(32, 15);
    /* For a damaged file, those of what dd_repair would keep. Set if the header decodes. */
    const dd_caveats *caveats;
} dd_census;

/* Checks `input` as dd_validate does. With DD_INVALID, the census is of the part that decodes.
 * Always call dd_census_free afterwards, which frees the caveats and the program name. */
DD_API dd_status dd_take_census(dd_bytes input, dd_census *census, dd_findings *findings,
                                const dd_options *options);
DD_API void dd_census_free(dd_census *census);

/* The sums over the contexts of a procedure, or of a module. */
typedef struct {
    const dd_label *label; /* For a module, the label of one of its procedures. */
    uint64_t contexts;
    uint64_t calls;
    dd_cost own;
    dd_cost least_own; /* The least own cost of any one context. */
    dd_cost most_own;
    dd_cost total; /* The own cost of each context that has it on its stack; see walk.h. */
    uint64_t calls_made;
    uint64_t fewest_made;
    uint64_t most_made;
    bool wrapped; /* A call to it shows signs of a wrapped counter. */
    /* The cost in and below the cliques that hold it. Only mutual recursion sets this above
     * `total`, and what it truly cost then lies between the two. */
    dd_cost total_at_most;
    DD_RESERVED(28, 12);
} dd_tally;

typedef struct {
    dd_tally *items; /* The procedures or modules that ran, sorted by label. */
    size_t count;
    dd_cost whole; /* The cost of the whole program. */
    DD_RESERVED(16, 12);
} dd_tallies;

/* Sums the costs by procedure or by module. The labels point into the profile. Always call
 * dd_tallies_free afterwards. */
DD_API dd_status dd_tally_up(const dd_profile *profile, bool by_module, dd_tallies *tallies,
                             const dd_options *options);
DD_API void dd_tallies_free(dd_tallies *tallies);

/* For each metric, the frames in the deepest stack that costs some of it, or 0 if the profile has
 * none. An export with a lower `depth` adds the deeper cost to the last frame that it keeps. */
DD_API dd_status dd_deepest_stacks(const dd_profile *profile, uint32_t frames[DD_METRIC_COUNT],
                                   const dd_options *options);

/* Writes pprof's binary format, which is still to be gzipped, with all four metrics and `shown` as
 * the default. Stacks have at most `depth` frames, which must not be 0. docs/exports.md describes
 * this format and the next two.
 */
DD_API dd_status dd_export_pprof(const dd_profile *profile, dd_metric shown, uint32_t depth,
                                 dd_sink sink, const dd_options *options);

/* Writes folded stacks of at most `depth` frames, which must not be 0. */
DD_API dd_status dd_export_folded(const dd_profile *profile, dd_metric metric, uint32_t depth,
                                  dd_sink sink, const dd_options *options);

/* Writes the callgrind format, with `first` as the first of its four events. */
DD_API dd_status dd_export_callgrind(const dd_profile *profile, dd_metric first, dd_sink sink,
                                     const dd_options *options);

#endif
