/* A profile's first line, whose length depends on the version that it gives. */
#ifndef DD_DATA_FIRST_LINE_H
#define DD_DATA_FIRST_LINE_H

#include "base/task.h"
#include "data/format.h"

/* The digits of a version, and the line feed after them. */
typedef struct {
    char text[sizeof "4294967295\n"];
    size_t size;
} dd_line_ending;

dd_line_ending dd_line_ending_for(uint32_t version);

/* The known version that the first line gives, or 0. */
uint32_t dd_stated_version(dd_bytes input);

/* A damaged line is taken to be as long as the known one that it is most like. */
size_t dd_first_line_size(dd_bytes input);

/* Gives a file another version, and may move it and change its size. It must have a first line. */
uint8_t *dd_restate_version(dd_task *task, uint8_t *file, size_t *size, uint32_t version);

/* Whether one flipped bit or doubled byte in a known version gives what stands in this first line.
 */
bool dd_may_be_damaged_version(dd_bytes input);

#endif
