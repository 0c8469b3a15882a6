/* Showing findings to people and to programs. */
#ifndef CLI_FORMATS_FINDINGS_H
#define CLI_FORMATS_FINDINGS_H

#include <jansson.h>

#include "io/input.h"

/* The findings to show for a file, which are not to be freed. For a damaged stream that is the
 * damage alone, since whatever is wrong with the contents may follow from it. */
dd_findings findings_for(const input *in, const dd_findings *of_contents);

/* For a compressed file, these say that offsets count unpacked bytes. The first prints a line, and
 * the second adds keys to `object`. */
void print_offset_note(channel *stream, const input *in);
void add_offset_note_json(json_t *object, const input *in);

/* A code's remedy, or "" if that is a command and the file is a procrep. No command mends one, so
 * the message of such a finding gives its own advice. */
const char *remedy_for(const input *in, const dd_code_info *info);

void print_findings(channel *stream, const input *in, const dd_findings *findings);

/* Ends a call that needs a valid profile: if it had none, says why on standard error. Frees the
 * findings, and returns the status to exit with. */
exit_status conclude(const arguments *args, const input *in, dd_status status,
                     dd_findings *findings);

/* Acts as conclude does, for a call that also writes output for a damaged file. The errors are
 * shown so that the output does not pass for complete. */
exit_status conclude_despite_errors(const input *in, dd_status status, dd_findings *findings);

/* Says what makes a report's figures doubtful, if anything does. `metric` is as for dd_caveat_text.
 * The second adds the keys "lost", "of_survivors" and "counter_wrapped". */
void print_caveats(channel *stream, const dd_caveats *caveats, dd_metric metric);
void add_caveats_json(json_t *object, const dd_caveats *caveats);

/* Finds and returns a profile's caveats, and says them on standard error. Each line has the file's
 * name, for a command that reads several. */
dd_caveats complain_of_caveats(const input *in, const dd_profile *profile);

/* Says on standard error that a profile has none of a metric, if its `whole` is 0. */
void mention_if_zero(const input *in, dd_metric metric, uint64_t whole);

/* An object with a key for each metric. */
json_t *cost_json(const dd_cost *cost);

void set_count(json_t *object, const char *key, uint64_t count);

/* Sets "findings" and "omitted" in `object`. */
void add_findings_json(json_t *object, const input *in, const dd_findings *findings);

/* Prints an object as one line, and frees it. */
void print_json_line(channel *stream, json_t *object);

/* The time of the whole run, with what profiling took. */
double run_seconds(const dd_header *header);

#endif
