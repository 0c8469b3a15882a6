/* "Names" in spec/format.md. */
#ifndef REFERENCE_SHOWN_H
#define REFERENCE_SHOWN_H

#include "model.h"

typedef struct {
    char text[2048]; /* As much as fits. Nothing in it is escaped. */
    size_t length;
} ref_shown;

ref_shown ref_show_label(const ref_label *label);

#endif
