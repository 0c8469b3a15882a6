#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static bool may_complain = true;

void allow_complaints(bool allowed)
{
    may_complain = allowed;
}

exit_status complain(const char *format, ...)
{
    if (!may_complain) {
        return EXIT_NO_ANSWER;
    }
    va_list list;
    va_start(list, format);
    clear_progress();
    flush_output();
    print_to(standard_error, "deepdata: ");
    print_list(standard_error, format, list);
    print_to(standard_error, "\n");
    va_end(list);
    return EXIT_NO_ANSWER;
}

exit_status exit_for(dd_status status, const char *name)
{
    switch (status) {
    case DD_OK:
        return EXIT_FINE;
    case DD_INVALID:
        return EXIT_INVALID;
    case DD_STOPPED:
        return EXIT_NO_ANSWER; /* Whoever owns the output reports its error. */
    default:
        return complain("%s: %s", shown(name), dd_status_text(status));
    }
}

void *must(void *allocation)
{
    if (allocation == NULL) {
        allow_complaints(true);
        exit((int)complain("%s", dd_status_text(DD_NO_MEMORY)));
    }
    return allocation;
}

void *resized_array(void *array, size_t count, size_t item_size)
{
    return must(count <= SIZE_MAX / item_size ? realloc(array, count * item_size) : NULL);
}

char *escaped(dd_bytes bytes)
{
    const size_t size = dd_escape(bytes, NULL, 0) + 1;
    char *text = must(malloc(size));
    dd_escape(bytes, text, size);
    return text;
}

char *name_of(const dd_label *label)
{
    const size_t size = dd_label_name(label, NULL, 0) + 1;
    char *text = must(malloc(size));
    dd_label_name(label, text, size);
    return text;
}

const char *shown(const char *text)
{
    static char *recent[4];
    static size_t next;
    next = (next + 1) % COUNT_OF(recent);
    free(recent[next]);
    recent[next] = escaped((dd_bytes){(const uint8_t *)text, strlen(text)});
    return recent[next];
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

phrase list_of(const char *const *names)
{
    phrase list = {""};
    for (size_t i = 0; names[i] != NULL; i++) {
        const size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s",
                 i == 0                 ? ""
                 : names[i + 1] != NULL ? ", "
                                        : " or ",
                 names[i]);
    }
    return list;
}

phrase grouped(uint64_t number)
{
    char digits[24];
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    phrase result = {""};
    for (int i = 0, used = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) {
            result.text[used++] = ',';
        }
        result.text[used++] = digits[i];
    }
    return result;
}

char *formatted_list(const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    const int length = vsnprintf(NULL, 0, format, values);
    char *text = must(length >= 0 ? malloc((size_t)length + 1) : NULL);
    vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}

char *formatted(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = formatted_list(format, values);
    va_end(values);
    return text;
}

bool contains(dd_bytes bytes, const char *text)
{
    for (size_t at = 0; at + strlen(text) <= bytes.size; at++) {
        if (memcmp(bytes.data + at, text, strlen(text)) == 0) {
            return true;
        }
    }
    return false;
}

static bool gather(void *context, dd_bytes bytes)
{
    gathered *g = context;
    g->data = resized_array(g->data, g->size + bytes.size + 1, 1);
    memcpy(g->data + g->size, bytes.data, bytes.size);
    g->size += bytes.size;
    return true;
}

dd_sink sink_to_gather(gathered *bytes)
{
    return (dd_sink){gather, bytes};
}
