#include "io/folders.h"

#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/input.h"

static void add_file(file_list *list, const char *path, listed_file file)
{
    if ((list->count & (list->count - 1)) == 0) {
        list->items = resized_array(list->items, 2 * list->count + 1, sizeof file);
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

/* A folder that is being searched. */
typedef struct {
    char *path;
    struct dirent **entries;
    int count;
    int next;
} open_folder;

typedef struct {
    file_list *list;
    json_t *visited; /* Links are followed, so a folder can be met again. */
    open_folder *stack;
    size_t depth;
} search;

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool is_first_visit(search *s, const struct stat *folder)
{
    const size_t before = json_object_size(s->visited);
    char *key = formatted("%jx %jx", (uintmax_t)folder->st_dev, (uintmax_t)folder->st_ino);
    json_object_set_new(s->visited, key, json_true());
    free(key);
    return json_object_size(s->visited) > before;
}

static void add_unreadable(search *s, const char *path, int error)
{
    add_file(s->list, path, (listed_file){.problem = must(strdup(strerror(error)))});
}

static void enter(search *s, const char *path)
{
    open_folder folder = {0};
    folder.count = scandir(path, &folder.entries, is_child, compare_names);
    if (folder.count < 0) {
        add_unreadable(s, path, errno);
        return;
    }
    folder.path = must(strdup(path));
    s->stack = resized_array(s->stack, s->depth + 1, sizeof folder);
    s->stack[s->depth++] = folder;
}

/* What cannot be read may be a profile, unless it is a link that leads nowhere. A pipe or a device
 * is never opened, since that may wait for ever. */
static void consider(search *s, const char *path, const char *name)
{
    struct stat status;
    const int error = stat(path, &status) == 0 ? 0 : errno;
    file_role role = ROLE_UNKNOWN;
    if (error != 0 && lstat(path, &status) == 0) {
        role = role_by_name(path);
    } else if (error != 0) {
        add_unreadable(s, path, error);
    } else if (S_ISDIR(status.st_mode) && is_first_visit(s, &status)) {
        enter(s, path);
    } else if (S_ISREG(status.st_mode) && access(path, R_OK) != 0) {
        add_unreadable(s, path, errno);
    } else if (S_ISREG(status.st_mode)) {
        /* macOS keeps the attributes of NAME in ._NAME, so such a name says nothing. */
        role = strncmp(name, "._", 2) == 0 ? role_by_first_line(path) : role_of_regular(path);
    }
    if (role != ROLE_UNKNOWN) {
        add_file(s->list, path, (listed_file){.role = role});
    }
}

/* Considers the next entry of the innermost folder, or leaves that folder. */
static void take_step(search *s)
{
    open_folder *folder = &s->stack[s->depth - 1];
    if (folder->next == folder->count) {
        free(folder->entries);
        free(folder->path);
        s->depth--;
        return;
    }
    struct dirent *entry = folder->entries[folder->next++];
    const bool has_slash = folder->path[strlen(folder->path) - 1] == '/';
    char *path = formatted("%s%s%s", folder->path, has_slash ? "" : "/", entry->d_name);
    consider(s, path, entry->d_name);
    free(path);
    free(entry);
}

/* A procrep is worth checking by itself, but makes no pair and no sum. */
static bool has_work(const file_list *list, size_t first, bool wants_profiles)
{
    bool any = false;
    for (size_t i = first; i < list->count; i++) {
        any |= !wants_profiles || list->items[i].role != ROLE_PROCREP;
    }
    return any;
}

static void search_folder(file_list *list, const char *folder, bool wants_profiles)
{
    const size_t before = list->count;
    search s = {.list = list, .visited = json_object()};
    consider(&s, folder, "");
    while (s.depth > 0) {
        take_step(&s);
    }
    if (!has_work(list, before, wants_profiles)) {
        add_file(list, folder,
                 (listed_file){.problem = must(strdup("this folder holds no profile"))});
    }
    free(s.stack);
    json_decref(s.visited);
    list->has_folder = true;
}

file_list list_files(const arguments *args, bool wants_profiles)
{
    file_list list = {0};
    for (size_t i = 0; i < args->file_count; i++) {
        char *path = args->files[i];
        struct stat status = {0};
        const bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode)) {
            search_folder(&list, path, wants_profiles);
        } else {
            const bool may_look = exists && S_ISREG(status.st_mode) && wants_profiles;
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
        free(list->items[i].problem);
    }
    free(list->items);
}
