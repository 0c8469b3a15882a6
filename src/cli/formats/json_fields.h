/* Taking typed values out of a line of JSON. The first mistake sticks, with its key, and a value
 * that is wrong or absent reads as empty. A key that is never taken is a mistake. */
#ifndef CLI_FORMATS_JSON_FIELDS_H
#define CLI_FORMATS_JSON_FIELDS_H

#include <jansson.h>

#include "cli.h"

typedef struct {
    json_t *taken; /* Keeps the values alive that were removed from their objects. */
    void **arrays; /* What field_array and field_string allocated. */
    size_t array_count;
    const json_t *lacking; /* The object, if the mistake is that it lacks a key. */
    char mistake[300];     /* Empty if there is none. */
} fields;

/* Parses a line. Returns its object, which lasts until end_fields; or NULL after a mistake. */
json_t *begin_fields(fields *f, const char *line, size_t size);
void end_fields(fields *f);

__attribute__((format(printf, 3, 4))) void blame_key(fields *f, const char *key, const char *format,
                                                     ...);

/* Each of these requires the key, and removes it. */
json_t *field_object(fields *f, json_t *object, const char *key);
uint64_t field_number(fields *f, json_t *object, const char *key, uint64_t least, uint64_t most);
dd_bytes field_string(fields *f, json_t *object, const char *key);
uint8_t field_choice(fields *f, json_t *object, const char *key, const char *const *names);
json_t *field_list(fields *f, json_t *object, const char *key);

/* An item of the list under `key`. */
json_t *item_object(fields *f, json_t *list, size_t index, const char *key);
uint64_t item_number(fields *f, const json_t *list, size_t index, const char *key, uint64_t least);

/* Zeroed memory that lasts until end_fields. */
void *field_array(fields *f, size_t count, size_t item_size);

/* Refuses any key that is left in `object`. */
void no_more_fields(fields *f, json_t *object);

#endif
