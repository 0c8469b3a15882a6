/* The short way to a verdict: one pass over a file in the runtime's order and numbering.
 *
 * It applies the same rules on single records as the long way does. Those across records it only
 * proves, and never reports: at the first doubt it gives up, and the long way says what is wrong,
 * if anything is. So the findings do not depend on which way was taken. */
#ifndef DD_CHECK_PROOF_H
#define DD_CHECK_PROOF_H

#include "check/checker.h"
#include "data/store.h"

/* Returns true if the findings are complete; `profile`, unless NULL, then has every record.
 * Otherwise the checker, its report and the profile are only fit to be thrown away. */
bool dd_prove(dd_checker *checker, dd_profile *profile);

enum {
    DD_FIRST_NODE = 1
};

/* A procedure as its first PD shows it. Its PS comes later, and must agree. */
typedef struct {
    dd_run slots; /* `first` is 0 if it never ran. */
    uint32_t point_count;
} dd_sketch;

/* A slot's dd_call_kind, and for a normal one, above that, the PS that its calls lead to. */
typedef uint32_t dd_slot;

enum {
    DD_KIND_BITS = 3,
    DD_KIND_MASK = (1 << DD_KIND_BITS) - 1
};

typedef struct {
    dd_checker *checker;
    dd_profile *profile;
    size_t offset;       /* Of the next record. */
    dd_sketch *sketches; /* By PS. */
    dd_slot *slots;
    uint32_t slot_count;
    uint32_t *procs;   /* By PD. */
    uint32_t *callees; /* By CSD. Until its record comes, its slot. */
} dd_proof;

/* proof_graph.c: takes in the PDs and CSDs. */
bool dd_prove_graph(dd_proof *proof);

#endif
