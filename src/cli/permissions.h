/* Who may use an output. `fd` is a new file of mode 0600, which is left so where the file system
 * refuses a change. It is at no time more open than in the end. */
#ifndef CLI_PERMISSIONS_H
#define CLI_PERMISSIONS_H

#include <sys/stat.h>

/* The widest mode for `fd` that lets nobody read it who cannot read the file `path`. */
mode_t mode_allowed_by(int fd, const char *path, const struct stat *file);

/* Gives `fd` the mode, ACL, group and owner of the file `path`, as far as that is permitted. */
void copy_permissions(int fd, const char *path, const struct stat *file);

#endif
