#include "io/folders.h"

#include <errno.h>
#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/input.h"

static void add_file(file_list *list, const char *path, listed_file file)
{
    if ((list->count & (list->count - 1)) == 0) {
        list->items = must(reallocarray(list->items, 2 * list->count + 1, sizeof file));
    }
    file.path = must(strdup(path));
    list->items[list->count++] = file;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *text)
{
    return size >= strlen(text) && memcmp(bytes, text, strlen(text)) == 0;
}

/* The file must be a regular one, since this takes bytes from it. */
static file_role role_by_first_line(const char *path)
{
    uint8_t start[40];
    size_t size = 0;
    input in;
    open_input(path, DD_MAX_INPUT, &in);
    for (size_t got = 1; got > 0 && size < sizeof start; size += got) {
        got = read_contents(&in.stream, start + size, sizeof start - size);
    }
    in.stream.from.fault = NO_FAULT; /* If the file is picked, its check reports any fault. */
    close_input(&in);
    return starts_with(start, size, "Mercury deep profiler data version ")      ? ROLE_PROFILE
           : starts_with(start, size, "Mercury deep profiler procrep version ") ? ROLE_PROCREP
                                                                                : ROLE_UNKNOWN;
}

static file_role role_of_regular(const char *path)
{
    const file_role role = role_by_name(path);
    return role != ROLE_UNKNOWN ? role : role_by_first_line(path);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

typedef struct {
    uint64_t device;
    uint64_t inode;
} identity;

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(identity));
}

/* Links are followed, so a folder can be met again. */
static bool is_first_visit(void **visited, const struct stat *folder)
{
    identity *key = must(malloc(sizeof *key));
    *key = (identity){folder->st_dev, folder->st_ino};
    const bool is_first = *(identity **)must(tsearch(key, visited, compare_identities)) == key;
    if (!is_first) {
        free(key);
    }
    return is_first;
}

/* What cannot be read may be a profile, unless it is a link that leads nowhere. A pipe or a device
 * is never opened, since that may wait for ever. */
static void consider(file_list *list, const FTSENT *entry)
{
    const char *path = entry->fts_path;
    const int kind = entry->fts_info;
    const bool leads_nowhere = kind == FTS_SLNONE || (kind == FTS_NS && entry->fts_errno == ELOOP);
    if (kind == FTS_F && access(path, R_OK) != 0) {
        add_file(list, path, (listed_file){.problem = strerror(errno)});
    } else if (kind == FTS_F || leads_nowhere) {
        /* macOS keeps the attributes of NAME in ._NAME, so such a name says nothing. */
        const bool is_attributes = strncmp(entry->fts_name, "._", 2) == 0;
        const file_role role = leads_nowhere   ? role_by_name(path)
                               : is_attributes ? role_by_first_line(path)
                                               : role_of_regular(path);
        if (role != ROLE_UNKNOWN) {
            add_file(list, path, (listed_file){.role = role});
        }
    } else if (kind == FTS_DNR || kind == FTS_NS || kind == FTS_ERR) {
        add_file(list, path, (listed_file){.problem = strerror(entry->fts_errno)});
    }
}

/* A procrep is worth checking by itself, but makes no pair. */
static bool has_work(const file_list *list, size_t first, bool wants_pairs)
{
    bool any = false;
    for (size_t i = first; i < list->count; i++) {
        any |= !wants_pairs || list->items[i].role != ROLE_PROCREP;
    }
    return any;
}

static void search_folder(file_list *list, char *folder, bool wants_pairs)
{
    const size_t before = list->count;
    void *visited = NULL;
    FTS *search = must(fts_open((char *[]){folder, NULL}, FTS_LOGICAL, compare_names));
    for (FTSENT *entry = NULL; errno = 0, (entry = fts_read(search)) != NULL;) {
        if (entry->fts_info == FTS_D && !is_first_visit(&visited, entry->fts_statp)) {
            fts_set(search, entry, FTS_SKIP);
        }
        consider(list, entry);
    }
    if (errno != 0 || !has_work(list, before, wants_pairs)) {
        add_file(list, folder,
                 (listed_file){.problem =
                                   errno != 0 ? strerror(errno) : "this folder holds no profile"});
    }
    fts_close(search);
    tdestroy(visited, free);
    list->has_folder = true;
}

file_list list_files(const arguments *args)
{
    file_list list = {0};
    for (size_t i = 0; i < args->file_count; i++) {
        char *path = args->files[i];
        struct stat status = {0};
        const bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode)) {
            search_folder(&list, path, given(args, OPT_PAIR));
        } else {
            const bool may_look = exists && S_ISREG(status.st_mode) && given(args, OPT_PAIR);
            add_file(&list, path,
                     (listed_file){.role = may_look ? role_of_regular(path) : role_by_name(path),
                                   .is_named = true});
        }
    }
    return list;
}

void free_file_list(file_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
    }
    free(list->items);
}
