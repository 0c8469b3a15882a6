/* Finding the procrep that lies beside a profile. */
#ifndef CLI_COMPANION_H
#define CLI_COMPANION_H

/* For X.data, compressed or not, returns the path of X.procrep, which need not exist and which the
 * caller frees. For any other name it returns NULL. */
char *procrep_beside(const char *path);

#endif
