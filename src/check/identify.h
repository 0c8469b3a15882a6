/* Saying what a file is when its first line is not the expected one. */
#ifndef DD_CHECK_IDENTIFY_H
#define DD_CHECK_IDENTIFY_H

#include "base/finding_log.h"

/* A family of first lines. */
typedef struct {
    const char *magic; /* Up to the version. */
    uint32_t oldest;
    uint32_t newest;
    const char *other_magic; /* That of the companion file, */
    const char *other_name;  /* and what to say of it. */
} dd_file_type;

extern const dd_file_type dd_data_file;
extern const dd_file_type dd_procrep_file;

/* Whether `input` is within the size limit and starts with a first line of this type. If not,
 * reports what it is instead. */
bool dd_identify(dd_finding_log *log, dd_bytes input, const dd_file_type *type);

#endif
