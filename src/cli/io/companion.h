/* The names that profiles and procreps have, and finding the procrep that lies beside a profile. */
#ifndef CLI_IO_COMPANION_H
#define CLI_IO_COMPANION_H

#include "cli.h"

typedef enum {
    ROLE_UNKNOWN,
    ROLE_PROFILE, /* X.data, compressed or not, or any name that starts with Deep.data. */
    ROLE_PROCREP, /* Likewise. */
} file_role;

file_role role_by_name(const char *path);

/* For a profile's name, returns the path of its procrep, which need not exist and which the caller
 * frees. For any other name it returns NULL. */
char *procrep_beside(const char *path);

/* The name under which mdprof looks for the procrep of an output, which the caller frees. Unless
 * `name` ends in ".data", this complains and returns NULL. */
char *procrep_for_output(const arguments *args, const char *name);

/* A file's name without its folder and without the suffix of a compression. The caller frees it. */
char *unpacked_name(const char *path);

#endif
