#include "formats/json_fields.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char hex_digits[] = "0123456789abcdefABCDEF";

void blame_key(fields *f, const char *key, const char *format, ...)
{
    if (f->mistake[0] != '\0') {
        return;
    }
    const int used = snprintf(f->mistake, sizeof f->mistake, "key \"%.60s\": ", key);
    va_list list;
    va_start(list, format);
    vsnprintf(f->mistake + used, sizeof f->mistake - (size_t)used, format, list);
    va_end(list);
}

/* Returns NULL if there is no such character, or no `end`. */
static const char *last_before(const char *line, const char *end, char wanted)
{
    while (end != NULL && end > line) {
        if (*--end == wanted) {
            return end;
        }
    }
    return NULL;
}

/* Jansson gives only a position, so the key is the last one before it. */
static void blame_syntax(fields *f, const char *line, size_t size, const json_error_t *error)
{
    const size_t position = (size_t)error->position < size ? (size_t)error->position : size;
    const bool repeated = json_error_code(error) == json_error_duplicate_key;
    const char *key_end = repeated ? line + position : last_before(line, line + position, ':');
    const char *close = last_before(line, key_end, '"');
    const char *open = last_before(line, close, '"');
    const char *advice = json_error_code(error) == json_error_premature_end_of_input
                             ? "; each object must be on one line, as from jq -c"
                             : "";
    if (open == NULL) {
        snprintf(f->mistake, sizeof f->mistake, "not JSON: %s%s", error->text, advice);
        return;
    }
    char *key = must(strndup(open + 1, (size_t)(close - open - 1)));
    blame_key(f, key, "%s%s", repeated ? "it is repeated" : error->text, advice);
    free(key);
}

json_t *begin_fields(fields *f, const char *line, size_t size)
{
    *f = (fields){.taken = json_array()};
    json_error_t error;
    json_t *object = json_loadb(line, size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (object == NULL) {
        blame_syntax(f, line, size, &error);
        return NULL;
    }
    json_array_append_new(f->taken, object);
    if (!json_is_object(object)) {
        snprintf(f->mistake, sizeof f->mistake, "expected one JSON object on each line");
        return NULL;
    }
    return object;
}

void end_fields(fields *f)
{
    for (size_t i = 0; i < f->array_count; i++) {
        free(f->arrays[i]);
    }
    free(f->arrays);
    json_decref(f->taken);
}

void *field_array(fields *f, size_t count, size_t item_size)
{
    if ((f->array_count & (f->array_count + 1)) == 0) {
        f->arrays = resized_array(f->arrays, 2 * f->array_count + 1, sizeof *f->arrays);
    }
    return f->arrays[f->array_count++] = must(calloc(count + 1, item_size));
}

static json_t *take(fields *f, json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (value == NULL) {
        f->lacking = f->mistake[0] == '\0' ? object : f->lacking;
        blame_key(f, key, "it is missing");
        return NULL;
    }
    json_array_append(f->taken, value);
    json_object_del(object, key);
    return value;
}

void no_more_fields(fields *f, json_t *object)
{
    const char *key = json_object_iter_key(json_object_iter(object));
    if (key == NULL) {
        return;
    }
    if (f->lacking == object) {
        f->mistake[0] = '\0'; /* A misspelled key explains the missing one. */
    }
    blame_key(f, key,
              "it is unknown, or has no place in this kind of record, version or coverage mode");
}

static json_t *as_object(fields *f, json_t *value, const char *key)
{
    if (!json_is_object(value)) {
        blame_key(f, key, "expected an object");
        return NULL;
    }
    return value;
}

json_t *field_object(fields *f, json_t *object, const char *key)
{
    return as_object(f, take(f, object, key), key);
}

json_t *item_object(fields *f, json_t *list, size_t index, const char *key)
{
    return as_object(f, json_array_get(list, index), key);
}

json_t *field_list(fields *f, json_t *object, const char *key)
{
    json_t *value = take(f, object, key);
    if (!json_is_array(value)) {
        blame_key(f, key, "expected an array");
    }
    return value;
}

static uint64_t as_number(fields *f, const json_t *value, const char *key, uint64_t least,
                          uint64_t most)
{
    const char *text = json_string_value(value);
    if (most > DD_MAX_NUMBER && json_string_length(value) == strlen("0x") + 16 &&
        strncmp(text, "0x", 2) == 0 && strspn(text + 2, hex_digits) == 16) {
        return strtoull(text, NULL, 16);
    }
    const json_int_t number = json_integer_value(value);
    if (!json_is_integer(value) || number < 0 || (uint64_t)number < least ||
        (uint64_t)number > most) {
        blame_key(f, key, "expected a whole number from %" PRIu64 " to %" PRIu64, least, most);
        return least;
    }
    return (uint64_t)number;
}

uint64_t field_number(fields *f, json_t *object, const char *key, uint64_t least, uint64_t most)
{
    return as_number(f, take(f, object, key), key, least, most);
}

uint64_t item_number(fields *f, const json_t *list, size_t index, const char *key, uint64_t least)
{
    return as_number(f, json_array_get(list, index), key, least, DD_MAX_NUMBER);
}

dd_bytes field_string(fields *f, json_t *object, const char *key)
{
    const json_t *value = take(f, object, key);
    if (json_is_string(value)) {
        return (dd_bytes){(const uint8_t *)json_string_value(value), json_string_length(value)};
    }
    const json_t *hex = json_object_get(value, "hex");
    const char *digits = json_string_value(hex);
    const size_t size = json_string_length(hex) / 2;
    if (digits == NULL || json_object_size(value) != 1 || json_string_length(hex) != 2 * size ||
        strspn(digits, hex_digits) != 2 * size) {
        blame_key(f, key, "expected a string, or {\"hex\": \"...\"} with pairs of hex digits");
        return (dd_bytes){0};
    }
    uint8_t *bytes = field_array(f, size, 1);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    }
    return (dd_bytes){bytes, size};
}

uint8_t field_choice(fields *f, json_t *object, const char *key, const char *const *names)
{
    const json_t *value = take(f, object, key);
    for (uint8_t i = 0; names[i] != NULL && json_is_string(value); i++) {
        if (json_string_length(value) == strlen(names[i]) &&
            strcmp(json_string_value(value), names[i]) == 0) {
            return i;
        }
    }
    f->lacking = value == NULL ? NULL : f->lacking; /* The other keys depend on this one. */
    blame_key(f, key, "expected %s", list_of(names).text);
    return 0;
}
