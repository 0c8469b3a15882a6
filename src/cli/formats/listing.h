/* The records of a file as text for people. */
#ifndef CLI_FORMATS_LISTING_H
#define CLI_FORMATS_LISTING_H

#include "io/input.h"

/* Prints the header and records up to the first that does not decode. */
dd_status list_records(const arguments *args, const input *in);

#endif
