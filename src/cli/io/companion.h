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

#endif
