/* A sound profile in memory. */
#ifndef DEEPDATA_PROFILE_H
#define DEEPDATA_PROFILE_H

#include "records.h"

typedef struct dd_profile dd_profile;

/* Frees a profile. NULL is accepted. */
DD_API void dd_profile_free(dd_profile *profile);

/* The header. Each kind of id runs from 1 to its entry in `sizes`. */
DD_API const dd_header *dd_profile_header(const dd_profile *profile);

/* Writes a profile in its own order and numbering, spelled as Mercury's runtime would. */
DD_API dd_status dd_write(const dd_profile *profile, dd_sink sink, const dd_options *options);

#endif
