#include "io/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns an errno, or 0. */
static int put_file(const char *folder, named_file file)
{
    char *path = formatted("%s/%s", folder, file.name);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    mkdir(path, 0700); /* If this matters and fails, so does open. */
    *slash = '/';
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const int error = fd < 0 ? errno : write_fully(fd, file.bytes);
    free(path);
    return fd >= 0 && close(fd) != 0 ? errno : error;
}

scratch open_scratch(const named_file *files, size_t count)
{
    const char *parent = getenv("TMPDIR");
    parent = parent != NULL && parent[0] != '\0' ? parent : "/tmp";
    scratch folder = {.path = formatted("%s/deepdata-XXXXXX", parent)};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &folder.unblocked);
    const bool exists = mkdtemp(folder.path) != NULL;
    int error = exists ? 0 : errno;
    for (size_t i = 0; i < count && error == 0; i++) {
        error = put_file(folder.path, files[i]);
    }
    if (error != 0) {
        exists ? close_scratch(&folder) : free(folder.path);
        exit((int)complain("cannot write a file in %s: %s", shown(parent), strerror(error)));
    }
    return folder;
}

/* It follows no link. NOLINTNEXTLINE(misc-no-recursion): each level holds a descriptor. */
static void remove_tree(int parent, const char *name)
{
    const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *entries = fd >= 0 ? fdopendir(fd) : NULL;
    if (entries != NULL) {
        for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
                remove_tree(fd, entry->d_name);
            }
        }
        closedir(entries);
    }
    unlinkat(parent, name, fd >= 0 ? AT_REMOVEDIR : 0);
}

void close_scratch(scratch *folder)
{
    remove_tree(AT_FDCWD, folder->path);
    free(folder->path);
    sigprocmask(SIG_SETMASK, &folder->unblocked, NULL);
}
