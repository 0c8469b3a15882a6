/* A model together with the fields that no rule reads, so that it can be written out again. */
#ifndef REFERENCE_WHOLE_H
#define REFERENCE_WHOLE_H

#include "model.h"

typedef ref_string ref_str;
typedef uint64_t ref_num;
#define REF_MEMBER(member, production, since, name) ref_##production member;

typedef struct {
    ref_string type_subst; /* Only a normal CSS has one. */
    REF_SITE_FIELDS(REF_MEMBER)
} ref_source;

typedef struct {
    ref_profile p;
    ref_source *css, *ps; /* By id. */
} ref_whole;

/* Finds those fields for a model whose ids are sound, in the file that it was decoded from. */
void ref_read_sources(ref_whole *whole, const uint8_t *file);

/* Reads a number of a file that decodes, and moves past it. */
uint64_t ref_take_num(const uint8_t **at);

static inline ref_string ref_file_of(const ref_whole *whole, const ref_ps *ps, const ref_css *css)
{
    return whole->css[css->id].file.size > 0 ? whole->css[css->id].file : whole->ps[ps->id].file;
}

#endif
