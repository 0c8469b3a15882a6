#include <stdio.h>

#include "procrep/model.h"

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
    static const char start[] = "\0" DD_FIRST_STRING;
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

size_t dd_offset_in_ref(dd_dialect dialect, uint32_t ref)
{
    return take_apart(dialect, ref).offset;
}

uint32_t dd_moved_ref(dd_dialect dialect, uint32_t ref, uint32_t offset)
{
    return dialect < DD_5C ? offset : ref % 2 == 0 ? 2 * offset : (ref & UINT16_MAX) | offset << 16;
}

dd_expansion dd_expand_string_ref(dd_dialect dialect, dd_bytes table, uint32_t ref)
{
    const reference r = take_apart(dialect, ref);
    const char *string = (const char *)table.data + r.offset;
    dd_expansion s;
    if (r.joint != NULL || *r.prefix != '\0') {
        snprintf(s.text, sizeof s.text, r.joint != NULL ? "%s%.*s%s%" PRIu32 : "%s%.*s", r.prefix,
                 DD_LONGEST_EXPANSION, string, r.joint, r.number);
    } else {
        *s.text = '\0';
        strncat(s.text, string, DD_LONGEST_EXPANSION); /* Each call's names come this way. */
    }
    return s;
}

dd_expansion dd_file_of_goal(const dd_procrep *procrep, const dd_body *body, const dd_goal *goal)
{
    const uint32_t own = dd_tail_of(procrep, goal)[0];
    return dd_expand_string_ref(procrep->dialect, procrep->modules[body->module].strings,
                                own != 0 ? own : body->file);
}
