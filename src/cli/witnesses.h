/* Reading the donors and copies that the options name. */
#ifndef CLI_WITNESSES_H
#define CLI_WITNESSES_H

#include "io/input.h"

typedef struct {
    input files[MOST_WITNESSES];
    dd_profile *donors[MOST_WITNESSES];
    dd_bytes copies[MOST_WITNESSES];
    dd_witnesses all;
    size_t file_count;
} witness_files;

/* Complains and returns false unless the file is a valid profile. `*file` must be freed if it is.
 */
bool load_donor(const arguments *args, const char *path, input *file, dd_profile **donor);

/* Complains and returns false if one cannot be used. They must be freed in any case. */
bool read_witnesses(const arguments *args, witness_files *w);
void free_witnesses(witness_files *w);

/* Says why the library refused one of them. */
exit_status refuse_witness(const arguments *args, dd_status status, const dd_repair_report *report);

#endif
