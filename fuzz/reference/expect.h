/* What the files that work out a profile's findings share. */
#ifndef REFERENCE_EXPECT_H
#define REFERENCE_EXPECT_H

#include "findings.h"
#include "rules.h"

/* A record, or the header, with its links followed as far as they lead. */
typedef struct ref_node {
    uint8_t tag;
    uint64_t id;
    bool is_spare; /* Its id is 0 or an earlier record's, so that no reference leads to it. */
    const ref_field *fields, *fields_end;
    const ref_css *css; /* The one of these four that `tag` picks is set. */
    const ref_csd *csd;
    const ref_ps *ps;
    const ref_pd *pd;
    struct ref_node *target;      /* A callee, or a PD's PS. */
    const struct ref_node *owner; /* The first record that lists this CSD or CSS, */
    const ref_field *listing;     /* and where. */
    bool in_higher_order;
} ref_node;

typedef struct {
    ref_node *items; /* By id, with the spare ones last. */
    size_t count;
    size_t distinct; /* How many are not spare. */
    uint64_t size;   /* What ids are judged by. */
    uint64_t highest;
    ref_numbers missing;  /* The ids that are mentioned and have no record. */
    ref_numbers reported; /* Those of them that have a finding. */
    const ref_field *size_field;
} ref_table;

typedef struct {
    ref_findings *all;
    ref_profile *p;
    ref_string file;
    ref_node header;
    ref_table tables[TAG_PD + 1];
    bool has_stray_id;   /* Some id is beyond its table, so the order of the records is open. */
    size_t broken_calls; /* Each explains one unreachable part. */
} ref_survey;

extern const char *const ref_tag_names[TAG_PD + 1];
extern const char *const ref_call_names[CALL_CALLBACK + 1];

/* survey.c */
ref_survey ref_survey_of(ref_findings *all, ref_string file);
ref_node *ref_find_node(const ref_survey *s, uint8_t tag, uint64_t id);
const ref_field *ref_field_of(const ref_node *node, const char *name, size_t nth);
const ref_label *ref_procedure_of(const ref_node *node);

/* The table that a field refers to, or TAG_END. */
uint8_t ref_table_named_by(const ref_node *node, const ref_field *field);

/* Makes a finding one about this record, or about the header. */
ref_finding *ref_name_node(ref_finding *finding, const ref_node *node);
#define REF_BLAME(s, code, node, field, ...)                                                       \
    ref_name_node(ref_expect((s)->all, code, (field)->place, __VA_ARGS__), node)

/* Adds an id to a set, and returns whether it was there already. */
bool ref_note_again(ref_survey *s, ref_numbers *set, uint64_t id);

void ref_leave_open(ref_survey *s, const char *code);
bool ref_has_expected(const ref_survey *s, const char *code);

void ref_expect_of_cliques(ref_survey *s, const ref_node *root); /* expect_cliques.c */
void ref_expect_of_records(ref_survey *s);                       /* expect_records.c */

#endif
