/* What the files that read spec/procrep.md share. */
#ifndef REFERENCE_PROCREP_H
#define REFERENCE_PROCREP_H

#include "reader.h"
#include "rules.h"

typedef enum {
    DIALECT_5A,
    DIALECT_5B,
    DIALECT_5C,
    DIALECT_6
} ref_dialect;

typedef struct {
    ref_dialect dialect;
    ref_string name, strings;
    uint64_t type_count;
} ref_module;

typedef struct {
    size_t offset, parent;
    uint8_t tag, det;
    uint8_t last_det; /* Of its last subgoal. */
    uint64_t flag, line;
    size_t subgoals_left;
} ref_goal;

typedef struct {
    size_t offset;
    ref_label label;
    ref_numbers named; /* The variables of its table. */
    ref_goal *goals;
    size_t goal_count;
    uint8_t det;
} ref_body;

typedef struct {
    bool valid;
    ref_dialect dialect; /* These are set if it is valid. */
    ref_module *modules;
    ref_body *bodies; /* Of all modules, in file order. */
    size_t module_count, body_count;
} ref_procrep;

/* Notes in `p` the warnings of a valid file. Of any other, it notes the errors up to the first that
 * stops the reading, in each dialect that the first line allows. */
ref_procrep ref_check_procrep(ref_profile *p, ref_string file);

/* procrep_body.c */
bool ref_names_string(ref_dialect dialect, ref_string table, uint64_t sref);
void ref_read_sref(ref_reader *in, const ref_module *module);
void ref_read_type_ref(ref_reader *in, uint64_t type_count);
void ref_read_body(ref_reader *in, const ref_module *module, ref_body *body);

/* Passes over a block, and returns a reader for its content. */
ref_reader ref_read_block(ref_reader *in);

/* procrep_tables.c: `ruled_out` says which of 6c, 6a and 6b an earlier table did not fit. */
void ref_read_tables(ref_reader *in, ref_module *module, bool *ruled_out);

#endif
