/* The graph of spec/canonical.md, which its steps share. */
#ifndef REFERENCE_ORDER_GRAPH_H
#define REFERENCE_ORDER_GRAPH_H

#include "canonical.h"

enum {
    TOP = 0, /* A PD's vertex is its id, and those of the PSs follow. */
    MOST_VERTICES = 128,
    ARC_KEYS = 3 + COUNTERS
};

typedef struct {
    size_t target;
    size_t place;       /* Arcs that share one are a tie. */
    const ref_csd *csd; /* Null if the arc leads to a PS or from the top. */
    size_t slot;
    uint64_t key[ARC_KEYS]; /* What the next sort goes by. */
} ref_arc;

typedef struct {
    ref_arc *arcs;
    size_t arc_count;
    size_t rank; /* For a PD, that of its PS. */
    bool is_twin;
    ref_numbers content;
    ref_numbers incidences; /* A label and then the other end, for each incidence. */
} ref_vertex;

typedef struct {
    ref_whole *whole;
    ref_profile *p; /* That of `whole`. */
    ref_vertex v[MOST_VERTICES];
    size_t count;
} ref_graph;

typedef struct {
    uint8_t of[MOST_VERTICES]; /* 0 for an unnumbered vertex. */
    uint8_t last;
} ref_numbering;

/* XXH64 of one eight-byte word. */
uint64_t ref_mix(uint64_t seed, uint64_t word);

/* Step 5, for a graph whose incidences are listed. Returns false if it gives up. */
bool ref_search(const ref_graph *g, ref_numbering *numbers);

#endif
