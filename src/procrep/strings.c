#include "procrep/strings.h"

/* A reference is a prefix, perhaps a string of the table, and perhaps a number. */
typedef struct {
    const char *prefix; /* NULL if the reference means nothing. */
    bool has_string;
    size_t offset;
    const char *joint; /* The text before the number; NULL if there is no number. */
    uint32_t number;
} reference;

static reference take_apart(dd_dialect dialect, uint32_t ref)
{
    static const char *const prefixes[32] = {"STATE_VARIABLE_",    "TypeCtorInfo_",
                                             "TypeInfo_",          "BaseTypeClassInfo_for_",
                                             "TypeClassInfo_for_", "PolyConst"};
    if (dialect < DD_5C || ref % 2 == 0) {
        return (reference){"", true, dialect < DD_5C ? ref : ref / 2, NULL, 0};
    }
    const uint32_t kind = ref >> 1 & 31;
    const uint32_t number = ref >> 6 & 1023;
    if (kind == 0) {
        return (reference){prefixes[kind], true, ref >> 16, number > 0 ? "_" : NULL, number - 1};
    }
    const bool has_string = kind == 3 || kind == 4;
    return (reference){prefixes[kind], has_string, ref >> 16, has_string ? NULL : "", number};
}

size_t dd_flaw_in_strings(dd_bytes table)
{
    static const char start[] = "\0<too many variables>";
    for (size_t at = 0; at < sizeof start; at++) {
        if (at == table.size || table.data[at] != (uint8_t)start[at]) {
            return at;
        }
    }
    return table.data[table.size - 1] == 0 ? SIZE_MAX : table.size - 1;
}

bool dd_is_string_ref(dd_dialect dialect, dd_bytes table, uint32_t ref)
{
    const reference r = take_apart(dialect, ref);
    return r.prefix != NULL && (r.offset == 0 || (r.has_string && r.offset < table.size &&
                                                  table.data[r.offset - 1] == 0));
}

static void add(dd_expanded_string *s, const uint8_t *text)
{
    while (*text != 0 && s->size < sizeof s->data) {
        s->data[s->size++] = *text++;
    }
}

dd_expanded_string dd_expand_string_ref(dd_dialect dialect, dd_bytes table, uint32_t ref)
{
    const reference r = take_apart(dialect, ref);
    dd_expanded_string s = {.size = 0};
    add(&s, (const uint8_t *)r.prefix);
    add(&s, table.data + r.offset);
    if (r.joint != NULL) {
        char number[16];
        dd_text text = dd_text_in(number, sizeof number);
        dd_print(&text, "%s%" PRIu32, r.joint, r.number);
        add(&s, (const uint8_t *)number);
    }
    return s;
}
