/* Each choice is a hash of a key, and not the next of a sequence. Parts with one key therefore come
 * out equal, and changing one choice leaves the others as they were. */
#include "generators/lookalikes.h"

#include "reference/order_graph.h"

enum {
    MOST_PSS = 28,
    LISTS = 2, /* Every PS but the root's starts with this many sites that are not normal. */
    MOST_SITES = LISTS + 2,
    MOST_POINTS = 3,
    MOST_SIBLINGS = 7,
    MOST_PDS = 40,
    CSDS_PER_PD = 3 + LISTS
};

typedef struct {
    ref_whole whole;
    uint64_t seed, variant;
    uint64_t changes;  /* Of 1000 choices, how many the variant makes anew. */
    uint64_t variety;  /* Of 100 fields, how many do not have their usual value. */
    uint64_t oddities; /* Of 100 PDs, how many differ from their siblings. */
    size_t families;   /* PSs of one family are twins. */
    size_t most_pds;
} maker;

/* A key is named by its parent and the line that asks for it. */
#define KEY(parent) ref_mix(parent, __LINE__)

static size_t pick(const maker *m, uint64_t key, size_t bound)
{
    const uint64_t other = ref_mix(key, m->seed + m->variant);
    return (size_t)((other % 1000 < m->changes ? other >> 10 : ref_mix(m->seed, key)) % bound);
}

/* Returns 0, or now and then another number below the bound. */
static size_t rarely(const maker *m, uint64_t key, size_t bound)
{
    const uint64_t other = ref_mix(key, m->seed + m->variant);
    const bool is_usual = other % 1000 >= m->changes && ref_mix(key, ~m->seed) % 100 >= m->variety;
    return is_usual ? 0 : pick(m, key, bound);
}

static ref_string text(const char *chars)
{
    return (ref_string){(const uint8_t *)chars, strlen(chars)};
}

#define FORTY "0123456789abcdefghijklmnopqrstuvwxyzABCD"

static ref_string any_name(const maker *m, uint64_t key)
{
    static const char *const names[] = {"m",
                                        "",
                                        "mm",
                                        "\xc3\xa9",
                                        "x",
                                        "x9090",
                                        "x12345",
                                        "x1:",
                                        FORTY,
                                        FORTY FORTY FORTY,
                                        FORTY FORTY FORTY "a",
                                        FORTY FORTY FORTY "b"};
    return text(names[rarely(m, key, DD_COUNT_OF(names))]);
}

static ref_string any_path(const maker *m, uint64_t key)
{
    return text((const char *[]){"", "c1;", "c2;"}[rarely(m, key, 3)]);
}

static ref_source any_source(const maker *m, uint64_t key)
{
    ref_source source = {.type_subst = any_name(m, KEY(key))};
    source.file = any_name(m, KEY(key));
    source.line = rarely(m, KEY(key), 300);
    return source;
}

static void add_site(maker *m, ref_ps *ps, ref_css css, ref_source source)
{
    css.id = ++m->whole.p.css_count;
    m->whole.p.csss[css.id - 1] = css;
    m->whole.css[css.id] = source;
    ref_push(&m->whole.p, &ps->csss, css.id);
}

static void add_sites(maker *m, ref_ps *ps, uint64_t family)
{
    const size_t count = LISTS + (pick(m, KEY(0), 3) + rarely(m, KEY(family), 3)) % 3;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = ref_mix(family, i);
        ref_css css = {.kind = (uint8_t)(i < LISTS ? 1 + rarely(m, KEY(key), 4)
                                                   : rarely(m, KEY(key), 2) * CALL_CALLBACK),
                       .goal_path = any_path(m, KEY(key))};
        const size_t step = pick(m, KEY(pick(m, KEY(i), 2) ? i : ps->id * MOST_SITES + i), 4);
        css.callee = 2 + (ps->id + step * step) % (m->whole.p.ps_count - 1);
        add_site(m, ps, css, any_source(m, KEY(key)));
    }
}

static void add_ps(maker *m, ref_ps *ps)
{
    const uint64_t family = KEY(ps->id % m->families);
    ps->label = (ref_label){.kind = (uint8_t)rarely(m, KEY(family), 3),
                            .type_name = any_name(m, KEY(family)),
                            .module = any_name(m, KEY(family)),
                            .def_module = any_name(m, KEY(family)),
                            .name = any_name(m, KEY(family)),
                            .arity = rarely(m, KEY(family), 3),
                            .mode = rarely(m, KEY(family), 3)};
    ps->label.name = ps->label.kind == LABEL_COMPILER_MADE ? text("__Unify__") : ps->label.name;
    ps->label.arity += pick(m, KEY(0), 2) * (ps->id % m->families);
    m->whole.ps[ps->id] = any_source(m, KEY(family));
    ps->in_interface = (uint8_t)rarely(m, KEY(family), 2);
    add_sites(m, ps, family);
    ps->points = reference_allocate(&m->whole.p, MOST_POINTS, sizeof *ps->points);
    ps->point_count = (pick(m, KEY(0), 4) + rarely(m, KEY(family), 2)) % (MOST_POINTS + 1);
    for (size_t i = 0; i < ps->point_count; i++) {
        static const char *const paths[MOST_POINTS][2] = {{"", "e;"}, {"t;", "?;"}, {"~;", "a;"}};
        const uint64_t key = ref_mix(~family, i);
        ps->points[i].goal_path = text(paths[i][rarely(m, KEY(key), 2)]);
        ps->points[i].type = rarely(m, KEY(key), 2);
        ps->points[i].count = rarely(m, KEY(key), 3);
    }
}

static uint64_t add_pd(maker *m, uint64_t ps_id, uint64_t key)
{
    const ref_ps *ps = &m->whole.p.pss[ps_id - 1];
    ref_pd *pd = &m->whole.p.pds[m->whole.p.pd_count++];
    *pd = (ref_pd){.id = m->whole.p.pd_count, .ps = ps_id, .slot_count = ps->csss.count};
    pd->slots = reference_allocate(&m->whole.p, pd->slot_count, sizeof *pd->slots);
    for (size_t i = 0; i < pd->slot_count; i++) {
        pd->slots[i].kind = m->whole.p.csss[ps->csss.items[i] - 1].kind;
    }
    for (size_t i = 0; i < ps->point_count; i++) {
        ref_push(&m->whole.p, &pd->coverage_counts, rarely(m, KEY(key + i), 3));
    }
    return pd->id;
}

static void add_csd(maker *m, uint64_t caller, size_t slot, uint64_t callee, uint64_t key)
{
    ref_csd *csd = &m->whole.p.csds[m->whole.p.csd_count++];
    *csd = (ref_csd){.id = m->whole.p.csd_count, .callee = callee};
    uint64_t *c = csd->counters;
    for (size_t i = 0; i < COUNTERS; i++) {
        c[i] = (const uint64_t[]){0, 1, 2, 200,
                                  UINT32_MAX}[rarely(m, KEY(key + i), i == QUANTA ? 4 : 5)];
    }
    c[EXITS] ^= 1;
    c[CALL_SEQS] = c[CALL_SEQS] != 0 ? 0 : (uint32_t)(c[EXITS] + c[FAILS] + c[EXCPS] - c[REDOS]);
    m->whole.p.call_seqs = (uint32_t)(m->whole.p.call_seqs + c[CALL_SEQS]);
    m->whole.p.user_quanta += c[QUANTA];
    ref_push(&m->whole.p, &m->whole.p.pds[caller - 1].slots[slot].csds, csd->id);
}

/* Siblings that call their parent are in its clique, so they may also call each other, or a PD that
 * they share. If each makes and gets as many calls as the rest, only a search can order them. */
static void wire(maker *m, uint64_t parent, const uint64_t *siblings, size_t count, uint64_t key)
{
    for (size_t i = 0; i < count; i++) {
        add_csd(m, siblings[i], 0, parent, KEY(key));
    }
    if (count > 0 && m->whole.p.pd_count < m->most_pds && pick(m, KEY(key), 3) == 0) {
        const uint64_t shared = add_pd(m, 2, KEY(key));
        add_csd(m, shared, 0, parent, KEY(key));
        for (size_t i = 0; i < count; i++) {
            add_csd(m, siblings[i], 1, shared, KEY(key));
        }
    }
    for (size_t n = 0; n < LISTS; n++) {
        const uint64_t round = KEY(key + n);
        const size_t way = pick(m, KEY(round), 6);
        size_t to[MOST_SIBLINGS];
        for (size_t i = 0; i < count; i++) {
            const size_t other = pick(m, KEY(round + i), i + 1);
            to[i] = i;
            to[i] = to[other];
            to[other] = i;
        }
        for (size_t i = 0; i < count && way > 0; i++) {
            const size_t callee = way == 1   ? (i + 1) % count
                                  : way == 2 ? pick(m, KEY(round + i), count)
                                             : to[i];
            add_csd(m, siblings[i], pick(m, KEY(round), LISTS), siblings[callee], KEY(key));
        }
    }
}

/* Equal siblings share `key`, and `path` tells them apart.
 * NOLINTNEXTLINE(misc-no-recursion): each level adds a PD. */
static void add_callees(maker *m, uint64_t parent, uint64_t key, uint64_t path, size_t width)
{
    const ref_ps *ps = &m->whole.p.pss[m->whole.p.pds[parent - 1].ps - 1];
    for (size_t slot = 0; slot < ps->csss.count; slot++) {
        const ref_css *css = &m->whole.p.csss[ps->csss.items[slot] - 1];
        const uint64_t shared = KEY(key + slot);
        const size_t wanted = slot == 0 ? pick(m, KEY(shared), width) + (parent == 2 || width == 1)
                                        : pick(m, KEY(shared), 4 * slot) == 0;
        uint64_t siblings[MOST_SIBLINGS];
        uint64_t keys[MOST_SIBLINGS];
        size_t count = 0;
        for (; count < wanted && m->whole.p.pd_count < m->most_pds; count++) {
            const uint64_t own = KEY(path + slot * MOST_SIBLINGS + count);
            const size_t twin = pick(m, KEY(shared), 3) == 0 ? count * m->families : 0;
            const uint64_t any =
                2 + (pick(m, KEY(shared), MOST_PSS) + twin) % (m->whole.p.ps_count - 1);
            const bool is_odd = pick(m, KEY(own), 100) < m->oddities;
            keys[count] = is_odd ? own : shared;
            siblings[count] = add_pd(m, css->kind == CALL_NORMAL ? css->callee : any, keys[count]);
            add_csd(m, parent, slot, siblings[count], pick(m, KEY(own), 2) ? keys[count] : shared);
        }
        if (pick(m, KEY(shared), 2) == 0) {
            wire(m, parent, siblings, count, shared);
        }
        for (size_t i = 0; i < count && width != 2; i++) {
            add_callees(m, siblings[i], keys[i], KEY(path + slot * MOST_SIBLINGS + i),
                        width == 1 ? 1 : width / 2 + 1 - (width == 4));
        }
    }
}

/* Adds the PSs, the root, and PD 2, which the root calls. */
static void start(maker *m)
{
    ref_profile *p = &m->whole.p;
    p->flags = 8 | p->coverage << 12;
    p->root = 1;
    p->pss = reference_allocate(p, p->ps_count, sizeof *p->pss);
    p->csss = reference_allocate(p, p->ps_count * MOST_SITES, sizeof *p->csss);
    m->whole.ps = reference_allocate(p, p->ps_count + 1, sizeof(ref_source));
    m->whole.css = reference_allocate(p, p->ps_count * MOST_SITES, sizeof(ref_source));
    p->pds = reference_allocate(p, m->most_pds, sizeof *p->pds);
    p->csds = reference_allocate(p, m->most_pds * CSDS_PER_PD, sizeof *p->csds);
    const ref_string root = text("Mercury runtime");
    p->pss[0] = (ref_ps){.id = 1, .label = {.module = root, .def_module = root, .name = root}};
    m->whole.ps[1] = any_source(m, KEY(0));
    add_site(m, p->pss, (ref_css){.kind = CALL_CALLBACK}, any_source(m, KEY(0)));
    for (size_t i = 1; i < p->ps_count; i++) {
        p->pss[i].id = i + 1;
        add_ps(m, &p->pss[i]);
    }
    add_pd(m, 1, 0);
    add_csd(m, 1, 0, add_pd(m, 2, KEY(0)), KEY(0));
}

static buffer finish(maker *m)
{
    const ref_string bytes = ref_encode_laid_out(&m->whole, NULL);
    buffer file = {0};
    append(&file, (dd_bytes){bytes.bytes, bytes.size});
    reference_release(&m->whole.p);
    return file;
}

buffer lookalikes(uint64_t seed, uint64_t variant)
{
    maker m = {.seed = seed, .variant = variant};
    m.variety = (const uint64_t[]){0, 2, 5, 12, 40}[pick(&m, KEY(0), 5)];
    m.oddities = (const uint64_t[]){0, 0, 15, 60}[pick(&m, KEY(0), 4)];
    m.whole.p.ps_count = 2 + pick(&m, KEY(0), pick(&m, KEY(0), 4) == 0 ? MOST_PSS - 1 : 7);
    m.families = pick(&m, KEY(0), 2) ? m.whole.p.ps_count : 1 + pick(&m, KEY(0), 3);
    m.most_pds = 8 + pick(&m, KEY(0), MOST_PDS - 7);
    m.changes = variant == 0 ? 0 : (const uint64_t[]){2, 6, 20, 60, 250}[variant % 5];
    m.whole.p.version = pick(&m, KEY(0), 4) == 0 ? REF_OLDEST : REF_NEWEST;
    m.whole.p.coverage = (unsigned)pick(&m, KEY(0), 3);
    m.whole.p.program = any_name(&m, KEY(0));
    m.whole.p.ticks_per_second = 1 + rarely(&m, KEY(0), 200);
    m.whole.p.instrument_quanta = rarely(&m, KEY(0), 200);
    start(&m);
    add_callees(&m, 2, KEY(0), KEY(1), 1 + pick(&m, KEY(0), MOST_SIBLINGS));
    return finish(&m);
}

buffer ring_of(size_t count)
{
    maker m = {.whole.p = {.version = 9, .ps_count = 2}, .families = 1, .most_pds = 2 + count};
    start(&m);
    for (size_t i = 0; i < count; i++) {
        const uint64_t id = add_pd(&m, 2, 0);
        add_csd(&m, 2, 0, id, 0);
        add_csd(&m, id, 0, 2, 0);
        add_csd(&m, id, 1, 3 + (i + 1) % count, 0);
    }
    return finish(&m);
}
