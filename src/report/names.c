#include "report/names.h"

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

bool dd_answers_to(const dd_label *label, const char *wanted)
{
    const dd_name name = dd_name_of(label);
    const size_t length = strlen(wanted);
    const char *endings = strchr(wanted, '/') != NULL ? "/+-" : "/";
    return strncmp(name.text, wanted, length) == 0 && strchr(endings, name.text[length]) != NULL;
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
