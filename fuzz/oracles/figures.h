/* The figures of a valid profile, worked out slowly from the definitions in docs/reports.md and
 * deepdata/walk.h. The graph and its counters are the reference model's. Every table goes by id. */
#ifndef FUZZ_ORACLES_FIGURES_H
#define FUZZ_ORACLES_FIGURES_H

#include "base/random.h"
#include "harness.h"
#include "reference/model.h"
#include "report/names.h"

enum {
    MOST_IDS = 256 /* Every id of a PD or a PS is lower, since the work grows as a cube. */
};

typedef struct {
    char text[sizeof(dd_name) + 40];
} shown_name;

typedef struct {
    size_t id, from, to, site;
    bool enters, wrapped;
    uint64_t calls;
    dd_cost own;  /* The callee's, in these calls. */
    dd_cost cost; /* With all in and below the clique, if it enters one. */
    dd_ports ports;
} call_figures;

typedef struct {
    size_t proc, head, clique_size;
    size_t caller, site; /* Of the call into its clique. */
    size_t parent, depth, size;
    const call_figures *made, *made_end; /* In the order of its slots. */
    uint64_t calls, calls_made;
    bool wrapped;
    dd_cost own, total, subtree;
    dd_ports ports;
    bool reaches[MOST_IDS]; /* This and the next include the context itself. */
    bool has_on_stack[MOST_IDS];
} context_figures;

typedef struct {
    dd_label label;
    dd_bytes file;
    uint64_t line;
    bool ran;
    shown_name plain, numbered;
} proc_figures;

typedef struct {
    dd_css css;
    dd_bytes file; /* Its procedure's, if it names none. */
} site_figures;

typedef struct {
    ref_profile model;
    size_t context_count, proc_count, call_count;
    context_figures *contexts;
    proc_figures *procs;
    site_figures *sites;
    call_figures *calls; /* From 0, in the order of their callers. */
    size_t *record_sizes[DD_KIND_COUNT];
    dd_cost whole;
    dd_caveats caveats; /* As the library finds them. check_caveats checks that. */
} figures;

/* Returns false if the file is invalid or too large. Either way, release the model afterwards. */
bool work_out_figures(figures *f, dd_bytes file);

/* Zeroed memory that lasts as long as the figures. */
static inline void *scratch(figures *f, size_t count, size_t item_size)
{
    return reference_allocate(&f->model, count, item_size);
}

static inline dd_bytes bytes_in(ref_string string)
{
    return (dd_bytes){string.bytes, string.size};
}

void add_cost(dd_cost *sum, dd_cost cost);
void add_ports(dd_ports *sum, dd_ports ports);
bool same_cost(dd_cost a, dd_cost b);
bool same_ports(dd_ports a, dd_ports b);
bool same_caveats(const dd_caveats *a, const dd_caveats *b);
bool same_label(const dd_label *a, const dd_label *b);
bool is_repaired(const figures *f);

/* The count of a coverage point in one context, or with `context` 0 in the whole procedure. */
uint64_t point_count_of(const figures *f, size_t proc, size_t context, size_t nth);

/* naming.c. It takes the spelling of a label or a string from the library, since the target `names`
 * checks that, and requires that no two procedures have one name. */
dd_status name_procs(figures *f, const dd_profile *profile);
shown_name shown_string(dd_bytes string);
const char *name_of_metric(dd_metric metric);

/* The name in an export of a procedure, or of a clique that it heads. */
shown_name name_of_function(const figures *f, size_t proc, bool is_clique);

/* The name that stands for this procedure alone: it ends in " #1" if it has no other number. */
shown_name name_with_number(const proc_figures *proc);

/* Whether `typed` is the name, perhaps cut before its arity or, if it has that, before its mode. */
bool is_short_for(const char *typed, const char *name);

/* A procedure's name, or a part of it, and now and then misspelled. */
shown_name typed_name(const figures *f, dd_random *random);

#endif
