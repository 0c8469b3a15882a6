#include "io/permissions.h"

#include <linux/limits.h>
#include <stdbool.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char acl_name[] = "system.posix_acl_access";

mode_t mode_allowed_by(int fd, const char *path, const struct stat *file)
{
    struct stat own;
    /* With an ACL, the mode does not tell who is kept out. */
    if (getxattr(path, acl_name, NULL, 0) > 0 || fstat(fd, &own) != 0) {
        return S_IRWXU;
    }
    if (own.st_gid == file->st_gid && fgetxattr(fd, acl_name, NULL, 0) <= 0) {
        return S_IRWXU | file->st_mode;
    }
    /* The group bits now stand for other people, so only what everybody had is safe. */
    const mode_t everybody = file->st_mode & (file->st_mode >> 3) & S_IRWXO;
    return S_IRWXU | everybody << 3 | everybody;
}

static bool copy_acl(int fd, const char *path)
{
    static char acl[XATTR_SIZE_MAX];
    const ssize_t size = getxattr(path, acl_name, acl, sizeof acl);
    return size > 0 && fsetxattr(fd, acl_name, acl, (size_t)size, 0) == 0;
}

/* The owner comes last, since a file that was given away may no longer be changed. */
void copy_permissions(int fd, const char *path, const struct stat *file)
{
    fremovexattr(fd, acl_name); /* The folder may have passed one on. */
    const bool same_group = fchown(fd, (uid_t)-1, file->st_gid) == 0;
    if (!same_group || !copy_acl(fd, path)) {
        fchmod(fd, file->st_mode & ACCESSPERMS & mode_allowed_by(fd, path, file));
    }
    (void)!fchown(fd, file->st_uid, (gid_t)-1);
}
