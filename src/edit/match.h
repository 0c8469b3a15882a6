/* A sink that compares what it is given with a file, so that no second copy is needed. */
#ifndef DD_EDIT_MATCH_H
#define DD_EDIT_MATCH_H

#include "deepdata/edit.h"

typedef dd_status dd_profile_writer(const dd_profile *profile, dd_sink sink,
                                    const dd_options *options);

dd_status dd_match_output(dd_profile_writer *write, const dd_profile *profile, dd_bytes expected,
                          dd_match *match, const dd_options *options);

#endif
