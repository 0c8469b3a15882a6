/* What is in a profile. docs/reports.md defines the figures. */
#ifndef DEEPDATA_REPORT_H
#define DEEPDATA_REPORT_H

#include "walk.h"

enum {
    DD_HEAVIEST = 10
};

/* A module or procedure, and the bytes of its records. */
typedef struct {
    char name[120];
    uint64_t bytes; /* 0 past the end of a list. */
} dd_weight;

typedef struct {
    dd_header header; /* Its version is 0 if it does not decode; then all else is 0 too. */
    uint64_t records[DD_KIND_COUNT];
    uint64_t call_seqs; /* The sum of the calls', which is the header's unless that has wrapped. */
    uint64_t modules;
    uint64_t procs_run;
    uint64_t sites[DD_CALLBACK + 1]; /* By dd_call_kind. */
    uint64_t points;
    uint64_t points_reached;

    uint64_t cliques;
    uint64_t mutual_cliques; /* Those of more than one context. */
    uint64_t largest_clique;
    uint64_t depth;
    uint64_t branches; /* Contexts that call another, */
    uint64_t leaves;   /* and the rest. */

    /* With the header's size these add up to the input's. DD_END has all that is in no record. */
    uint64_t bytes[DD_KIND_COUNT];
    uint64_t string_bytes; /* Within those, lengths included. */
    uint64_t numbers;      /* The variable-length ones, other than the lengths of strings. */
    uint64_t number_bytes;
    dd_weight heaviest_modules[DD_HEAVIEST];
    dd_weight heaviest_procs[DD_HEAVIEST];
} dd_census;

/* Checks `input` as dd_validate does. With DD_INVALID, the census is of the part that decodes. Its
 * header's program name lives until dd_census_free, which is always due. */
DD_API dd_status dd_take_census(dd_bytes input, dd_census *census, dd_findings *findings,
                                const dd_options *options);
DD_API void dd_census_free(dd_census *census);

/* The sums over the contexts of a procedure, or of a module. */
typedef struct {
    const dd_label *label; /* For a module, that of one of its procedures. */
    uint64_t contexts;
    uint64_t calls;
    dd_cost own;
    dd_cost least_own; /* Of one context. */
    dd_cost most_own;
    dd_cost total; /* All in or below the outermost cliques that hold it. */
    uint64_t calls_made;
    uint64_t fewest_made;
    uint64_t most_made;
    bool wrapped; /* A call to it shows signs of a wrapped counter. */
} dd_tally;

typedef struct {
    dd_tally *items; /* Those that ran, by label. */
    size_t count;
    dd_cost whole; /* The program's. */
} dd_tallies;

/* The labels are the profile's own. dd_tallies_free is always due. */
DD_API dd_status dd_tally_up(const dd_profile *profile, bool by_module, dd_tallies *tallies,
                             const dd_options *options);
DD_API void dd_tallies_free(dd_tallies *tallies);

typedef struct {
    bool as_tree;     /* Indented text, not DOT. */
    dd_metric metric; /* The cost to show and to prune by. */
    const char *root; /* A procedure's name, with or without arity and mode; NULL for the root. */
    uint32_t depth;   /* Levels below that; UINT32_MAX for all. */
    uint32_t limit;   /* Contexts chosen by cost, or 0 for all. As many more may show damage. */
} dd_graph_query;

/* Checks `input` as dd_validate does, and draws it. With DD_INVALID it draws what dd_repair would
 * keep, if anything. Returns DD_NOT_FOUND if the file is valid and no procedure named `root` ran.
 */
DD_API dd_status dd_draw_graph(dd_bytes input, const dd_graph_query *query, dd_sink sink,
                               dd_findings *findings, const dd_options *options);

/* Writes folded stacks of at most `depth` frames, which must not be 0. */
DD_API dd_status dd_export_folded(const dd_profile *profile, dd_metric metric, uint32_t depth,
                                  dd_sink sink, const dd_options *options);

/* Writes the callgrind format, with `first` as the first of its four events. */
DD_API dd_status dd_export_callgrind(const dd_profile *profile, dd_metric first, dd_sink sink,
                                     const dd_options *options);

#endif
