/* The files that `validate` or `merge` is to read: those that are named, and the profiles in
 * folders. */
#ifndef CLI_IO_FOLDERS_H
#define CLI_IO_FOLDERS_H

#include "io/companion.h"

typedef struct {
    char *path;
    file_role role;
    bool is_named; /* It is an operand, and was not found in a folder. */
    char *problem; /* Why this file or folder cannot be checked; or NULL. */
} listed_file;

typedef struct {
    listed_file *items;
    size_t count;
    bool has_folder;
} file_list;

/* A folder's entries come in the order of their names' bytes, each subfolder in its place. With
 * `wants_profiles`, one that holds only procreps counts as empty. */
file_list list_files(const arguments *args, bool wants_profiles);
void free_file_list(file_list *list);

#endif
