/* The families of random damage that the sample is drawn from. */
#ifndef TESTS_RATES_DAMAGE_H
#define TESTS_RATES_DAMAGE_H

#include "base/random.h"
#include "linked_file.h"

typedef struct {
    linked_file truth;
    dd_recipe recipe;
    bool has_distinct_calls; /* Only then can a call be found again after a repair. */
    buffer other_run;        /* Of the same program. */
    buffer other_build;      /* The other run, with a procedure changed; or another program. */
} subject;

typedef struct {
    const char *name;
    buffer (*damage)(const subject *s, dd_random *random);
    unsigned draws;    /* For each profile. */
    unsigned searched; /* The percentage that get the slow search for one wrong byte. */
    bool has_donor;
} family;

enum {
    FAMILY_COUNT = 13
};

extern const family families[FAMILY_COUNT];

#endif
