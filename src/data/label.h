/* The labels of procedures, which both of the profiler's files spell alike. */
#ifndef DD_DATA_LABEL_H
#define DD_DATA_LABEL_H

#include "base/cursor.h"
#include "base/output.h"
#include "base/text.h"
#include "deepdata/records.h"

DD_INLINE dd_label dd_read_label(dd_cursor *c)
{
    dd_label label = {.kind = dd_read_byte(c, FIELD_LABEL_KIND, DD_COMPILER_MADE, DD_BAD_KIND)};
    if (label.kind == DD_COMPILER_MADE) {
        label.type_name = dd_read_string(c, FIELD_TYPE_NAME);
    }
    label.module = dd_read_string(c, FIELD_MODULE);
    label.def_module = dd_read_string(c, FIELD_DEF_MODULE);
    label.name = dd_read_string(c, FIELD_NAME);
    label.arity = dd_read_number(c, FIELD_ARITY);
    label.mode = dd_read_number(c, FIELD_MODE);
    return label;
}

void dd_append_label(dd_output *out, const dd_label *label);

/* The order of spec/canonical.md. */
int dd_compare_labels(const dd_label *a, const dd_label *b);

uint64_t dd_hash_label(const dd_label *label);

dd_label dd_root_label(void);
bool dd_is_root_label(const dd_label *label);

/* Whether the compiler could have made this name. */
bool dd_has_sound_name(const dd_label *label);

/* The label with any absurdly long string cut, so that naming it takes bounded time. */
dd_label dd_clipped_label(const dd_label *label);

/* Mercury's name for the procedure, shortened for a message. */
dd_excerpt dd_label_excerpt(const dd_label *label);

#endif
