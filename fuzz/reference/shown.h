/* How strings and labels are shown: dd_escape's comment, and "Names" in spec/format.md. */
#ifndef REFERENCE_SHOWN_H
#define REFERENCE_SHOWN_H

#include "model.h"

typedef struct {
    char text[1024]; /* As much as fits. */
    size_t length;   /* Of the whole. */
} ref_shown;

/* As many whole characters and escapes as make at most `room` bytes. */
ref_shown ref_show_string(ref_string string, size_t room);
ref_shown ref_show_label(const ref_label *label);

/* The short forms that findings use. */
ref_shown ref_string_excerpt(ref_string string);
ref_shown ref_label_excerpt(const ref_label *label);

#endif
