/* Replacing, shortening and dropping strings. A procrep has most of its own in a table for each
 * module, and refers to them by offset, so the references move with them. */
#include "base/sort.h"
#include "synth/shrink.h"

enum {
    STEP = 'o',      /* It starts each made-up goal path. */
    MOST_DIGITS = 4, /* Of a made-up name. */
    NAME_COUNT = 10000,
    SHORT_STRING = 32, /* This much of a string is not worth the trials that would shorten it. */
};

/* Even an empty text points into the file. */
static dd_bytes text_of(const dd_specimen *s, const dd_span *string)
{
    const size_t size = (size_t)string->value;
    return (dd_bytes){s->bytes.data + dd_place_end(string->place) - size, size};
}

/* A table that is not sound counts as one string. */
static bool is_table(const dd_specimen *s, const dd_span *field)
{
    return field->field == FIELD_STRING_TABLE && dd_flaw_in_strings(text_of(s, field)) == SIZE_MAX;
}

/* Where the string of a reference starts in its table, or SIZE_MAX if the field is no true
 * reference. */
static size_t offset_in(const dd_specimen *s, dd_bytes table, const dd_span *field)
{
    const uint32_t ref = (uint32_t)field->value;
    return field->field == FIELD_STRING_REF && dd_is_string_ref(s->procrep.dialect, table, ref)
               ? dd_offset_in_ref(s->procrep.dialect, ref)
               : SIZE_MAX;
}

static uint32_t add_string(dd_specimen *s, dd_string string)
{
    string.first = dd_index32(s->task, s->string_count++);
    s->strings = dd_grow(s->task, s->strings, s->string_count, sizeof *s->strings);
    s->strings[string.first] = string;
    return string.first;
}

/* The table that the references in hand lead into, with a number for each offset that starts a
 * string. */
typedef struct {
    dd_bytes text;
    uint32_t *by_offset;
} table;

static void enter_table(const dd_specimen *s, const dd_span *field, table *t)
{
    t->text = text_of(s, field);
    t->by_offset = dd_grow(s->task, t->by_offset, t->text.size, sizeof *t->by_offset);
}

void dd_find_strings(dd_specimen *specimen)
{
    dd_specimen *s = specimen;
    table t = {.by_offset = dd_alloc(s->task, 1, sizeof *t.by_offset)};
    s->string_count = 0;
    for (dd_parts parts = dd_parts_of(s); dd_next_part(&parts);) {
        for (size_t i = 0; i < parts.field_count; i++) {
            const dd_span *field = &parts.fields[i];
            if (is_table(s, field)) {
                enter_table(s, field, &t);
                for (size_t at = 0; at < t.text.size;
                     at += s->strings[t.by_offset[at]].text.size + 1) {
                    const dd_bytes text = dd_bytes_of((const char *)t.text.data + at);
                    t.by_offset[at] = add_string(s, (dd_string){text, .is_spare = at > 1});
                }
            } else if (field->encoding == DD_STRING) {
                add_string(s, (dd_string){.text = text_of(s, field)});
            } else if (offset_in(s, t.text, field) != SIZE_MAX) {
                s->strings[t.by_offset[offset_in(s, t.text, field)]].is_spare = false;
            }
        }
    }
    dd_free(t.by_offset);
}

bool dd_is_public(dd_bytes text)
{
    const bool is_path = text.size > 2 && text.data[0] == STEP && text.data[text.size - 1] == ';';
    const size_t end = text.size - is_path;
    bool is_made_up = end > 0 && end <= 1 + MOST_DIGITS && (is_path || text.data[0] == DD_FILLER);
    for (size_t i = 1; is_made_up && i < end; i++) {
        is_made_up = text.data[i] >= '0' && text.data[i] <= '9';
    }
    return text.size == 0 || is_made_up || dd_is_text(text, DD_ROOT_NAME) ||
           dd_is_text(text, DD_FIRST_STRING);
}

static int compare_strings(const void *context, uint32_t a, uint32_t b)
{
    const dd_string *strings = context;
    const int order = dd_compare_bytes(strings[a].text, strings[b].text);
    return order != 0 ? order : dd_compare_numbers(a, b);
}

static bool follows_profile(const dd_specimen *s)
{
    return s->is_procrep && s->partner != NULL;
}

/* The strings of a pair are one list, which the profile holds, so that both files get the same
 * names. */
static size_t count_names(dd_specimen *s)
{
    if (follows_profile(s)) {
        return 0;
    }
    dd_find_strings(s);
    const size_t own = s->string_count;
    if (s->partner != NULL) {
        dd_find_strings(s->partner);
        for (size_t i = 0; i < s->partner->string_count; i++) {
            add_string(s, s->partner->strings[i]);
        }
    }
    const size_t count = s->string_count;
    s->string_count = own;
    uint32_t *order = dd_sorted_range(s->task, 0, count, compare_strings, s->strings);
    for (size_t i = 1; i < count; i++) {
        if (dd_same_bytes(s->strings[order[i - 1]].text, s->strings[order[i]].text)) {
            s->strings[order[i]].first = s->strings[order[i - 1]].first;
        }
    }
    dd_free(order);
    return count;
}

typedef struct {
    const dd_string *next;
    dd_range dropped; /* Of these, only the spare ones are. */
    dd_range replaced;
    char name[3 + MOST_DIGITS];
} renaming;

/* Returns the text for the next string. Equal names stay equal, and others differ. A name's number
 * is its place in the file, which tells nothing of it. */
static dd_bytes take_text(renaming *r, dd_field field)
{
    const dd_string *string = r->next++;
    if (!dd_in_range(r->replaced, string->first) || dd_is_public(string->text)) {
        return string->text;
    }
    dd_text text = dd_text_in(r->name, sizeof r->name);
    if (field == FIELD_GOAL_PATH) {
        dd_print(&text, "%c%" PRIu32 ";", STEP, string->first % NAME_COUNT);
    } else if (field != FIELD_TYPE_SUBST) {
        dd_print(&text, "%c%" PRIu32, DD_FILLER, string->first % NAME_COUNT);
    }
    return (dd_bytes){(const uint8_t *)r->name, text.length};
}

/* Gathers the new table in `copy`, and notes each string's new offset. */
static dd_bytes copy_table(renaming *r, const table *t, dd_output *copy)
{
    copy->size = 0;
    for (size_t at = 0; at < t->text.size; at += r->next[-1].text.size + 1) {
        const bool goes = r->next->is_spare && dd_in_range(r->dropped, r->next->first);
        const dd_bytes text = take_text(r, FIELD_STRING_TABLE);
        t->by_offset[at] = (uint32_t)copy->size;
        if (!goes) {
            dd_append(copy, text);
            dd_append_byte(copy, 0);
        }
    }
    return dd_gathered(copy);
}

static void rename_strings(const dd_specimen *s, renaming r, dd_output *out)
{
    dd_parts parts = dd_parts_of(s);
    dd_output copy = {.task = s->task};
    table t = {.by_offset = dd_alloc(s->task, 1, sizeof *t.by_offset)};
    while (dd_next_part(&parts)) {
        for (size_t i = 0; i < parts.field_count; i++) {
            const dd_span *field = &parts.fields[i];
            const size_t offset = offset_in(s, t.text, field);
            if (offset != SIZE_MAX) {
                dd_cut_out(&parts, field->place, out);
                dd_append_big_endian(
                    out, field->place.size,
                    dd_moved_ref(s->procrep.dialect, (uint32_t)field->value, t.by_offset[offset]));
            } else if (field->encoding == DD_STRING) {
                const bool starts_table = is_table(s, field);
                if (starts_table) {
                    enter_table(s, field, &t);
                }
                const dd_bytes text =
                    starts_table ? copy_table(&r, &t, &copy) : take_text(&r, field->field);
                if (!dd_same_bytes(text, text_of(s, field))) {
                    dd_cut_out(&parts, field->place, out);
                    dd_append_string(out, text);
                }
            }
        }
    }
    dd_copy_rest(&parts, out);
}

static void replace_strings(const dd_specimen *s, dd_range range, dd_output *out)
{
    const dd_string *own =
        follows_profile(s) ? s->partner->strings + s->partner->string_count : s->strings;
    rename_strings(s, (renaming){own, .replaced = range}, out);
}

static size_t count_own_strings(dd_specimen *s)
{
    if (!s->is_procrep) {
        return 0;
    }
    dd_find_strings(s);
    return s->string_count;
}

static void drop_strings(const dd_specimen *s, dd_range range, dd_output *out)
{
    rename_strings(s, (renaming){s->strings, .dropped = range}, out);
}

static size_t excess_of(const dd_span *field)
{
    const bool is_long = field->encoding == DD_STRING && field->value > SHORT_STRING;
    return is_long ? (size_t)field->value - SHORT_STRING : 0;
}

static size_t count_excess(dd_specimen *s)
{
    size_t count = 0;
    for (dd_parts parts = dd_parts_of(s); dd_next_part(&parts);) {
        for (size_t i = 0; i < parts.field_count; i++) {
            count += excess_of(&parts.fields[i]);
        }
    }
    return count;
}

/* A string that cannot be replaced, as when its length is the trouble, may still lose bytes. */
static void shorten_strings(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_parts parts = dd_parts_of(s);
    for (size_t before = 0; dd_next_part(&parts);) {
        for (size_t i = 0; i < parts.field_count; i++) {
            const dd_span *field = &parts.fields[i];
            const size_t start = dd_max(range.start, before);
            const size_t end = dd_min(range.end, before + excess_of(field));
            if (start < end) {
                const dd_bytes text = text_of(s, field);
                dd_cut_out(&parts, field->place, out);
                dd_append_number(out, text.size - (end - start));
                dd_append(out, dd_slice(text, 0, SHORT_STRING + start - before));
                dd_append(out, dd_after(text, SHORT_STRING + end - before));
            }
            before += excess_of(field);
        }
    }
    dd_copy_rest(&parts, out);
}

const dd_reduction dd_drop_strings = {count_own_strings, drop_strings, NULL};
const dd_reduction dd_replace_strings = {count_names, replace_strings, replace_strings};
const dd_reduction dd_shorten_strings = {count_excess, shorten_strings, NULL};
