/* All that the tool asks of Linux alone. On another system these do nothing, and find nothing. */
#ifndef CLI_IO_LINUX_H
#define CLI_IO_LINUX_H

#include <stdbool.h>

/* Asks for huge pages behind a large block from malloc. */
void advise_huge_pages(void *block);

/* Returns a descriptor that can be neither read, written nor opened again through /dev; or -1. */
int open_unusable_descriptor(void);

/* An ACL is a list of users and groups that have rights to a file, beyond what its mode shows. */
bool path_has_acl(const char *path);
bool descriptor_has_acl(int fd);
void remove_acl(int fd);

/* Gives `fd` the ACL of the file `path`. Returns whether it did. */
bool copy_acl(int fd, const char *path);

#endif
