#include "companion.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "contents.h"

/* Returns the ".data" that ends `path` or precedes a compression's suffix, or NULL. */
static const char *data_ending(const char *path)
{
    const char *ending = NULL;
    for (const char *at = path; (at = strstr(at, ".data")) != NULL; at++) {
        ending = at;
    }
    const char *suffix = ending != NULL ? ending + strlen(".data") : "";
    for (size_t i = 0; i < COMPRESSION_COUNT; i++) {
        if (suffix[0] == '\0' || strcmp(suffix, compressions[i].suffix) == 0) {
            return ending;
        }
    }
    return NULL;
}

static char *procrep_name(const char *path, const char *ending, const char *suffix)
{
    return formatted("%.*s.procrep%s", (int)(ending - path), path, suffix);
}

/* Prefers a procrep with the profile's own compression suffix, which is likeliest to come from the
 * same run, and then an uncompressed one. */
char *procrep_beside(const char *path)
{
    const char *ending = data_ending(path);
    if (ending == NULL) {
        return NULL;
    }
    const char *suffixes[2 + COMPRESSION_COUNT] = {ending + strlen(".data"), ""};
    for (size_t i = 0; i < COMPRESSION_COUNT; i++) {
        suffixes[2 + i] = compressions[i].suffix;
    }
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *name = procrep_name(path, ending, suffixes[i]);
        if (access(name, F_OK) == 0) {
            return name;
        }
        free(name);
    }
    return procrep_name(path, ending, "");
}
