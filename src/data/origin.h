/* What the name of a procedure that the compiler made up says about its source. */
#ifndef DD_DATA_ORIGIN_H
#define DD_DATA_ORIGIN_H

#include "base/bytes.h"
#include "deepdata/records.h"

typedef enum {
    DD_NO_LAMBDA,
    DD_LAMBDA_OF_FILE,      /* lambda_FILE_LINE */
    DD_LAMBDA_OF_PROCEDURE, /* IntroducedFrom__pred__NAME__LINE__K */
} dd_lambda_form;

typedef struct {
    dd_bytes original; /* The name before any optimisation, which may be a lambda's. */
    dd_bytes source;   /* The same, but for a lambda its FILE or NAME. */
    dd_lambda_form lambda;
    uint64_t line; /* A lambda's, like `nth`, which orders those of one line. */
    uint64_t nth;
    bool is_copy;
    bool is_for_closure; /* One procedure can have any number of such copies. */
    bool has_other_arity;
    uint64_t steps; /* A hash of the optimisations, less whatever an unrelated edit can change. */
} dd_origin;

/* A name that follows none of the compiler's patterns is its own source. */
dd_origin dd_origin_of(const dd_label *label);

static inline bool dd_is_made_up(const dd_origin *origin)
{
    return origin->is_copy || origin->lambda != DD_NO_LAMBDA;
}

#endif
