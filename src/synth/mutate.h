/* The ways of changing a profile or a procrep. Each appends a whole file to `out`, which has no
 * sink.
 *
 * C leaves the order of operands open, so no expression here may draw two random numbers unless
 * &&, || or ?: orders them. Otherwise compilers would disagree on the bytes. */
#ifndef DD_SYNTH_MUTATE_H
#define DD_SYNTH_MUTATE_H

#include "base/output.h"
#include "base/random.h"
#include "data/model.h"
#include "deepdata/procrep.h"

#define DD_ANY_OF(random, array) ((array)[dd_below(random, DD_COUNT_OF(array))])

/* Returns a number from 0 to `bound` - 1, for a bound that may exceed 32 bits but is not 0. */
static inline size_t dd_any_index(dd_random *random, size_t bound)
{
    return (size_t)(dd_random_bits(random) % bound);
}

/* mutate_graph.c: edits calls, contexts and procedures, and usually mends the sums. Appends nothing
 * unless the file is valid. */
void dd_mutate_graph(dd_output *out, dd_bytes file, dd_random *random);

/* mutate_records.c and mutate_fields.c: these change one record or one field, among those that
 * decode. They append nothing if there is none. The second takes a procrep too. */
void dd_mutate_record(dd_output *out, dd_bytes file, dd_random *random);
void dd_mutate_field(dd_output *out, dd_bytes file, dd_random *random);

/* mutate_goals.c: the first edits a goal of a procrep, and the second drops or repeats a body or a
 * module. The third edits a goal of a valid pair, and makes the profile follow. They append nothing
 * if no body decodes. */
void dd_mutate_goal(dd_output *out, dd_bytes file, dd_random *random);
void dd_mutate_body(dd_output *out, dd_bytes file, dd_random *random);
void dd_mutate_goal_of_pair(dd_output out[DD_PAIR_FILES], const dd_bytes files[DD_PAIR_FILES],
                            dd_random *random);

/* mutate_bytes.c: damages any file in one of the ways that real ones are damaged. */
void dd_mutate_bytes(dd_output *out, dd_bytes file, dd_random *random);

/* Two of those ways: a copy with the table sizes 0, and one with each LF as CR LF. */
void dd_append_unsized(dd_output *out, dd_bytes file);
void dd_append_as_text(dd_output *out, dd_bytes file);

/* mutate_ties.c: a valid profile whose few contexts differ only in their wiring. That is the
 * hardest case for the canonical form, and one that edits seldom arrive at. */
void dd_append_tied_profile(dd_output *out, dd_random *random);

typedef struct {
    bool scrambled; /* Other ids, orders and spellings than the runtime's, with the same meaning. */
    bool mend_sums; /* The header's totals are made to fit the calls. */
} dd_spelling;

/* mutate_spelling.c: writes the reachable part of a model. It shares no layout code with the
 * canonical form, which it serves to test. It may reorder the model's lists and respell its file
 * names. */
void dd_append_spelled(dd_output *out, dd_profile *profile, dd_spelling how, dd_random *random);

#endif
