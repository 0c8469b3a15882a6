#include "io/companion.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/codecs.h"

static bool has_at_end(const char *path, const char *end, const char *word)
{
    const size_t size = strlen(word);
    return (size_t)(end - path) >= size && memcmp(end - size, word, size) == 0;
}

/* Returns the suffix of a compression that ends `path`, or its end. */
static const char *suffix_of(const char *path)
{
    const char *end = path + strlen(path);
    for (size_t i = 0; i < COMPRESSION_COUNT; i++) {
        if (has_at_end(path, end, compressions[i].suffix)) {
            return end - strlen(compressions[i].suffix);
        }
    }
    return end;
}

/* Returns where the extension stands in the name, or NULL. Mercury's speedtest script puts more
 * after it, as in Deep.data.EXE.run1. */
static const char *find_extension(const char *path, const char *extension)
{
    const char *suffix = suffix_of(path);
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    const size_t stem = strlen("Deep");
    if (has_at_end(path, suffix, extension)) {
        return suffix - strlen(extension);
    }
    return strncmp(name, "Deep", stem) == 0 &&
                   strncmp(name + stem, extension, strlen(extension)) == 0
               ? name + stem
               : NULL;
}

file_role role_by_name(const char *path)
{
    return find_extension(path, ".procrep") != NULL ? ROLE_PROCREP
           : find_extension(path, ".data") != NULL  ? ROLE_PROFILE
                                                    : ROLE_UNKNOWN;
}

static char *procrep_name(const char *path, const char *extension, const char *suffix)
{
    const char *rest = extension + strlen(".data");
    return formatted("%.*s.procrep%.*s%s", (int)(extension - path), path,
                     (int)(suffix_of(path) - rest), rest, suffix);
}

/* Prefers a procrep with the profile's own compression suffix, which is likeliest to come from the
 * same run, and then an uncompressed one. */
char *procrep_beside(const char *path)
{
    const char *extension = find_extension(path, ".data");
    if (extension == NULL) {
        return NULL;
    }
    const char *suffixes[2 + COMPRESSION_COUNT] = {suffix_of(path), ""};
    for (size_t i = 0; i < COMPRESSION_COUNT; i++) {
        suffixes[2 + i] = compressions[i].suffix;
    }
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *name = procrep_name(path, extension, suffixes[i]);
        if (access(name, F_OK) == 0) {
            return name;
        }
        free(name);
    }
    return procrep_name(path, extension, "");
}

char *procrep_for_output(const arguments *args, const char *name)
{
    const char *end = name + strlen(name);
    if (!has_at_end(name, end, ".data")) {
        complain("%s: with --pair, OUT must end in .data", args->command);
        return NULL;
    }
    return procrep_name(name, end - strlen(".data"), "");
}

char *unpacked_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    const char *end = suffix_of(name);
    return must(strndup(name, strspn(name, ".") < (size_t)(end - name) ? (size_t)(end - name)
                                                                       : strlen(name)));
}
