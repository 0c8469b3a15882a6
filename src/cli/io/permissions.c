#include "io/permissions.h"

#include <unistd.h>

#include "io/linux.h"

mode_t mode_allowed_by(int fd, const char *path, const struct stat *file)
{
    struct stat own;
    /* With an ACL, the mode does not tell who is kept out. */
    if (path_has_acl(path) || fstat(fd, &own) != 0) {
        return S_IRWXU;
    }
    if (own.st_gid == file->st_gid && !descriptor_has_acl(fd)) {
        return S_IRWXU | file->st_mode;
    }
    /* The group bits now stand for other people, so only what everybody had is safe. */
    const mode_t everybody = file->st_mode & (file->st_mode >> 3) & S_IRWXO;
    return S_IRWXU | everybody << 3 | everybody;
}

/* The owner comes last, since a file that was given away may no longer be changed. */
void copy_permissions(int fd, const char *path, const struct stat *file)
{
    remove_acl(fd); /* The folder may have passed one on. */
    const bool same_group = fchown(fd, (uid_t)-1, file->st_gid) == 0;
    if (!same_group || !copy_acl(fd, path)) {
        fchmod(fd, file->st_mode & 0777 & mode_allowed_by(fd, path, file));
    }
    (void)!fchown(fd, file->st_uid, (gid_t)-1);
}
