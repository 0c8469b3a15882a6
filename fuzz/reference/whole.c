#include "whole.h"

uint64_t ref_take_num(const uint8_t **at)
{
    uint64_t value = 0;
    do {
        value = value << 7 | (**at & 0x7fU);
    } while (*(*at)++ & 0x80);
    return value;
}

static ref_string ref_take_str(const uint8_t **at)
{
    const size_t size = (size_t)ref_take_num(at);
    *at += size;
    return (ref_string){*at - size, size};
}

static void read_css(ref_whole *whole, const uint8_t *at)
{
    ref_source *source = &whole->css[ref_take_num(&at)];
    if (*at++ == CALL_NORMAL) {
        ref_take_num(&at); /* callee */
        source->type_subst = ref_take_str(&at);
    }
#define TAKE(member, production, since, name)                                                      \
    if (whole->p.version >= (since)) {                                                             \
        source->member = ref_take_##production(&at);                                               \
    }
    REF_SITE_FIELDS(TAKE)
}

static void read_ps(ref_whole *whole, const ref_ps *ps)
{
    const uint8_t *at = ps->label.name.bytes + ps->label.name.size;
    ref_take_num(&at); /* arity */
    ref_take_num(&at); /* mode */
    whole->ps[ps->id].file = ref_take_str(&at);
    whole->ps[ps->id].line = ref_take_num(&at);
}

void ref_read_sources(ref_whole *whole, const uint8_t *file)
{
    ref_profile *p = &whole->p;
    whole->css = reference_allocate(p, p->css_count + 1, sizeof *whole->css);
    whole->ps = reference_allocate(p, p->ps_count + 1, sizeof *whole->ps);
    for (size_t i = 0; i + 1 < p->starts.count; i++) {
        if (file[p->starts.items[i]] == TAG_CSS) {
            read_css(whole, file + p->starts.items[i] + 1);
        }
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        read_ps(whole, &p->pss[i]);
    }
}
