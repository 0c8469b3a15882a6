/* An imaginary executable, for the generator to run. */
#ifndef DD_SYNTH_PROGRAM_H
#define DD_SYNTH_PROGRAM_H

#include "base/random.h"
#include "data/store.h"

enum {
    DD_ROOT_PROC = 1,
    DD_MAIN_PROC = 2,   /* It has a call site of each kind. */
    DD_CATCH_PROC = 11, /* It is the library's catch, whose ports are counted in their own way. */
    DD_SPECIAL_EVERY = 10, /* Each procedure whose id is a multiple of this is compiler-made. */
};

/* Stores a CSS under the next id, and returns that. */
uint64_t dd_add_site(dd_task *task, dd_profile *profile, const dd_css *css);

/* Gives some labels, by `id`, a name such as the compiler makes up for a lambda on `line` or for a
 * copy. The copies in one module have a few sources between them. */
void dd_make_up_name(dd_task *task, dd_label *label, uint32_t id, uint32_t line);

void dd_add_root_proc(dd_task *task, dd_profile *profile);

/* Fills the empty tables of procedures and call sites. All coverage counts are 0. */
void dd_invent_program(dd_task *task, dd_profile *profile, uint32_t proc_count, uint64_t seed);

#endif
