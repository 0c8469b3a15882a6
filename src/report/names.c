#include "report/names.h"

#include "base/sort.h"
#include "data/label.h"

static const char ellipsis[] = "...";

static void mark_if_cut(dd_name *name, size_t whole_length)
{
    const size_t length = strlen(name->text);
    if (length < whole_length) {
        memcpy(name->text + length, ellipsis, sizeof ellipsis);
    }
}

dd_name dd_name_of(const dd_label *label)
{
    dd_name name;
    const dd_label clipped = dd_clipped_label(label);
    mark_if_cut(&name, dd_label_name(&clipped, name.text, sizeof name.text - strlen(ellipsis)));
    return name;
}

dd_name dd_name_from(dd_bytes string)
{
    dd_name name;
    const dd_bytes start = dd_slice(string, 0, dd_min(string.size, sizeof name.text));
    mark_if_cut(&name, dd_escape(start, name.text, sizeof name.text - strlen(ellipsis)));
    return name;
}

void dd_append_folded_name(dd_output *out, const char *name)
{
    static const char *const replacements[] = {"\\x3b"};
    dd_append_replacing(out, name, ";", replacements);
}

/* A string for each PS, each with its terminator. */
typedef struct {
    const dd_profile *profile;
    dd_output text;
    size_t *starts;
} string_table;

static string_table empty_table(dd_task *task, const dd_profile *profile)
{
    return (string_table){profile,
                          {.task = task},
                          dd_alloc(task, (size_t)dd_last(profile, DD_PS) + 1, sizeof(size_t))};
}

static const char *string_of(const string_table *table, uint32_t ps)
{
    return (const char *)table->text.data + table->starts[ps];
}

/* Names with one key are alike in some format: callgrind's readers drop leading spaces. */
static string_table keys_of(dd_task *task, const dd_profile *profile)
{
    string_table keys = empty_table(task, profile);
    for (uint32_t ps = 1; ps <= dd_last(profile, DD_PS); ps++) {
        const dd_name name = dd_name_of(&profile->ps[ps].label);
        keys.starts[ps] = keys.text.size;
        dd_append_folded_name(&keys.text, name.text + strspn(name.text, " "));
        dd_append_byte(&keys.text, 0);
    }
    return keys;
}

static int compare_keys(const void *context, uint32_t a, uint32_t b)
{
    const string_table *keys = context;
    const dd_ps_row *pss = keys->profile->ps;
    const int order = strcmp(string_of(keys, a), string_of(keys, b));
    return order != 0 ? order : dd_compare_labels(&pss[a].label, &pss[b].label);
}

/* A name ends in an arity, a mode, a bracket or an ellipsis, so none looks like a numbered one. */
static string_table numbered_names(dd_task *task, const dd_profile *profile)
{
    const string_table keys = keys_of(task, profile);
    uint32_t *order = dd_sorted_range(task, 1, dd_last(profile, DD_PS), compare_keys, &keys);
    string_table names = empty_table(task, profile);
    for (uint32_t i = 0, nth = 0; i < dd_last(profile, DD_PS); i++) {
        const uint32_t ps = order[i];
        const bool alike =
            i > 0 && strcmp(string_of(&keys, order[i - 1]), string_of(&keys, ps)) == 0;
        const dd_name name = dd_name_of(&profile->ps[ps].label);
        nth = alike ? nth + 1 : 1;
        names.starts[ps] = names.text.size;
        dd_append(&names.text, dd_bytes_of(name.text));
        if (alike) {
            dd_append_text(&names.text, " #%" PRIu32, nth);
        }
        dd_append_byte(&names.text, 0);
    }
    dd_free(order);
    dd_free(keys.text.data);
    dd_free(keys.starts);
    return names;
}

const char *const *dd_frame_names(dd_task *task, const dd_profile *profile)
{
    const string_table table = numbered_names(task, profile);
    const char **names =
        (const char **)dd_alloc(task, (size_t)dd_last(profile, DD_PS) + 1, sizeof *names);
    for (uint32_t ps = 1; ps <= dd_last(profile, DD_PS); ps++) {
        names[ps] = string_of(&table, ps);
    }
    dd_free(table.starts);
    return names;
}

void dd_append_replacing(dd_output *out, const char *text, const char *special,
                         const char *const *replacements)
{
    while (*text != '\0') {
        const size_t plain = strcspn(text, special);
        dd_append(out, (dd_bytes){(const uint8_t *)text, plain});
        text += plain;
        if (*text != '\0') {
            dd_append(out, dd_bytes_of(replacements[strchr(special, *text++) - special]));
        }
    }
}
