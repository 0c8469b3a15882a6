#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "io/linux.h"

#ifdef __linux__

#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char acl_name[] = "system.posix_acl_access";

/* The advice covers the whole mapping, since one that is split cannot grow in place. */
void advise_huge_pages(void *block)
{
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
}

/* It refers to a link, because Linux opens any other file anew through /dev/stdin. */
int open_unusable_descriptor(void)
{
    return open("/proc/self", O_PATH | O_NOFOLLOW);
}

bool path_has_acl(const char *path)
{
    return getxattr(path, acl_name, NULL, 0) > 0;
}

bool descriptor_has_acl(int fd)
{
    return fgetxattr(fd, acl_name, NULL, 0) > 0;
}

void remove_acl(int fd)
{
    fremovexattr(fd, acl_name);
}

bool copy_acl(int fd, const char *path)
{
    static char acl[1 << 16]; /* No attribute is longer. */
    const ssize_t size = getxattr(path, acl_name, acl, sizeof acl);
    return size > 0 && fsetxattr(fd, acl_name, acl, (size_t)size, 0) == 0;
}

#else

void advise_huge_pages(void *block)
{
    (void)block;
}

int open_unusable_descriptor(void)
{
    return -1;
}

bool path_has_acl(const char *path)
{
    (void)path;
    return false;
}

bool descriptor_has_acl(int fd)
{
    (void)fd;
    return false;
}

void remove_acl(int fd)
{
    (void)fd;
}

bool copy_acl(int fd, const char *path)
{
    (void)fd, (void)path;
    return false;
}

#endif
