/* The findings that a file must draw: where, how often, and with which names and numbers. */
#ifndef REFERENCE_FINDINGS_H
#define REFERENCE_FINDINGS_H

#include <inttypes.h>

#include "shown.h"

typedef enum {
    REF_SURE,
    REF_PERHAPS, /* It may be left out as an echo. */
    REF_INSTEAD, /* It may be shown in the place of a sure one. */
} ref_certainty;

typedef struct ref_finding {
    struct ref_finding *next;
    const char *code;
    ref_certainty certainty;
    ref_place place, other;
    uint8_t tag;
    uint64_t id;
    char procedure[120];
    char words[640];     /* Phrases of the message, in order, with '|' between them. */
    const void *group;   /* Of a code's findings in one group, just one is shown. Null for none. */
    bool may_be_counted; /* Another finding with its code may be the only one shown. */
} ref_finding;

typedef struct {
    ref_profile *profile;    /* Owns the memory. */
    ref_finding *first;      /* The latest. */
    const char *unjudged[8]; /* The codes whose findings the spec leaves open for this file. */
    size_t unjudged_count;
} ref_findings;

__attribute__((format(printf, 4, 5))) ref_finding *
ref_expect(ref_findings *all, const char *code, ref_place place, const char *words, ...);
__attribute__((format(printf, 2, 3))) void ref_add_words(ref_finding *finding, const char *words,
                                                         ...);
__attribute__((format(printf, 2, 3))) void ref_lead_words(ref_finding *finding, const char *words,
                                                          ...);
void ref_relate(ref_finding *finding, ref_place other);
void ref_set_procedure(ref_finding *finding, const ref_label *label);

ref_finding *ref_expect_fault(ref_findings *all, ref_fault fault);

/* Returns null if the field is not padded. */
ref_finding *ref_expect_if_padded(ref_findings *all, const uint8_t *data, const ref_field *field);

/* 0 for a note, 1 for a warning and 2 for an error, as spec/findings.md has them. */
unsigned ref_severity(const char *code, bool allowed);
bool ref_is_cause(const char *code);
bool ref_is_damage(const char *code);

/* Under a fuzzing engine strcmp is slow, and feeds it its arguments. */
static inline bool ref_is(const char *a, const char *b)
{
    while (*a == *b && *a != '\0') {
        a++, b++;
    }
    return *a == *b;
}

static inline const char *ref_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* first_line.c: returns whether the file starts as one of that type does. If not, says why. */
bool ref_expect_of_first_line(ref_findings *all, ref_string file, bool procrep);

/* expect_links.c: for a profile that decodes, whose tables are not yet sorted. Returns false if the
 * spec leaves most of the findings open. */
bool ref_expect_of_profile(ref_findings *all, ref_string file);

/* A line of a procrep's listing: a module, a body or a goal. */
typedef struct {
    size_t offset;
    char words[120]; /* Phrases, as in a finding. */
} ref_line;

typedef struct {
    ref_line *lines; /* In file order. */
    size_t count;
} ref_listing;

/* procrep.c */
ref_listing ref_expect_of_procrep(ref_findings *all, ref_string file);

#endif
