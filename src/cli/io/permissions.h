/* Sets who may use an output. `fd` is a new file of mode 0600, and keeps that mode if the file
 * system refuses a change. The file is never more open than its final permissions allow. */
#ifndef CLI_IO_PERMISSIONS_H
#define CLI_IO_PERMISSIONS_H

#include <sys/stat.h>

/* The widest mode for `fd` that lets nobody read it who cannot read the file `path`. */
mode_t mode_allowed_by(int fd, const char *path, const struct stat *file);

/* Gives `fd` the mode, ACL, group and owner of the file `path`, as far as that is permitted. */
void copy_permissions(int fd, const char *path, const struct stat *file);

#endif
