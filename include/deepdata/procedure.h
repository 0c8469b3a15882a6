/* One procedure: finding it by name, and where its cost comes from and goes. See docs/show.md. */
#ifndef DEEPDATA_PROCEDURE_H
#define DEEPDATA_PROCEDURE_H

#include "report.h"

/* What a name stands for. */
typedef enum {
    DD_NAMES_NOTHING, /* The candidates are then those that ran and have it in their names. */
    DD_NAMES_UNUSED,  /* Procedures that are linked, of which none ran. */
    DD_NAMES_ONE,     /* One procedure that ran. */
    DD_NAMES_FAMILY,  /* Several that ran and share the name, such as the modes of a predicate. */
    DD_NAMES_SEVERAL, /* It lacks its module, and procedures of several modules ran. */
} dd_naming;

typedef struct {
    uint32_t proc;    /* The id of its PS. */
    const char *name; /* Escaped, and spelled so that it stands for no other candidate. */
    const char *file; /* Escaped. */
    uint64_t line;
    DD_RESERVED(4, 4);
} dd_candidate;

/* These hold no pointer into the profile. */
typedef struct {
    dd_naming naming;
    dd_candidate *items; /* Sorted by name. If any ran, the rest are left out. */
    size_t count;
    char *text; /* The library's store for the strings. */
    DD_RESERVED(4, 4);
} dd_candidates;

/* Lists the procedures that `name` may stand for. It returns DD_OK even if there are none. Always
 * call dd_candidates_free afterwards. */
DD_API dd_status dd_find_procedures(const dd_profile *profile, const char *name,
                                    dd_candidates *candidates, const dd_options *options);
DD_API void dd_candidates_free(dd_candidates *candidates);

/* The calls from one call site to one procedure, summed over all contexts. */
typedef struct {
    uint32_t proc;    /* The PS at the other end: the caller, or the callee. */
    uint32_t site_id; /* A CSS. */
    const char *name; /* Of `proc`, as a graph shows it. */
    dd_bytes file; /* The call site's, like the next three. Version 8 only has the caller's file. */
    uint64_t line;
    dd_bytes goal_path;
    uint8_t kind;  /* A dd_call_kind. */
    bool at_least; /* Some stay in a clique, and add only the callee's own cost in them. */
    bool wrapped;  /* One of them shows signs of a wrapped counter. */
    uint64_t calls;
    dd_cost cost; /* In and below the calls. What lies below several of them counts once. */
    DD_RESERVED(4, 2);
} dd_site_calls;

typedef struct {
    dd_point point; /* Its count is for all contexts, and stops at DD_MAX_NUMBER. */
    dd_bytes file;  /* Empty, and `line` 0, unless dd_add_source_lines knows them. */
    uint64_t line;
    DD_RESERVED(2, 2);
} dd_located_point;

/* It points into the profile, but not into a procrep. */
typedef struct {
    uint32_t proc;
    const char *name; /* As a graph shows it. */
    dd_bytes file;
    uint64_t line;
    dd_tally tally; /* Its row of dd_tally_up. */
    dd_cost whole;  /* The cost of the whole program. */
    dd_ports ports;
    dd_site_calls *callers; /* The costliest first, like `callees`. */
    size_t caller_count;
    dd_site_calls *callees;
    size_t callee_count;
    dd_located_point *points; /* In the order of the profile. */
    size_t point_count;
    char *names; /* The library's stores for the strings. */
    uint8_t *files;
    DD_RESERVED(16, 12);
} dd_procedure;

/* Gathers the figures of the PS `proc`, and ranks its calls by `metric`. Returns DD_NOT_FOUND if no
 * such procedure ran. Always call dd_procedure_free afterwards. */
DD_API dd_status dd_examine_procedure(const dd_profile *profile, uint32_t proc, dd_metric metric,
                                      dd_procedure *procedure, const dd_options *options);
DD_API void dd_procedure_free(dd_procedure *procedure);

/* For a `procedure` that was examined in `profile`, gives the points their lines, and in version 8
 * the call sites their true files. It first checks the procrep as dd_validate_pair does, with no
 * code allowed. Unless it returns DD_OK, it changes nothing; once it has, do not call it again. */
DD_API dd_status dd_add_source_lines(dd_bytes procrep, const dd_profile *profile,
                                     dd_procedure *procedure, dd_findings *findings,
                                     const dd_options *options);

#endif
