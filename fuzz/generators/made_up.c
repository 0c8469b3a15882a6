#include "generators/made_up.h"

#include "data/label.h"

#define PICK(random, choices) ((choices)[dd_below(random, DD_COUNT_OF(choices))])

enum {
    MOST_SITES = 4,
    MOST_POINTS = 3,
    MOST_CALLS = 64
};

/* Everything here refers to the rest by index, and the root's is 0. */
typedef struct {
    dd_ps ps;
    dd_css sites[MOST_SITES];
} made_proc;

typedef struct {
    size_t proc, parent;
    bool is_used[MOST_SITES];
} made_context;

typedef struct {
    size_t from, slot;
    dd_csd csd;
} made_call;

typedef struct {
    dd_random *random;
    dd_header header;
    made_proc procs[MOST_MADE_UP_PROCS];
    made_context contexts[MOST_CALLS + 1];
    made_call calls[MOST_CALLS];
    size_t proc_count, context_count, call_count;
    size_t id_shift; /* Ids are rotated, so that they do not follow the order of the calls. */
    uint32_t cost_bounds[DD_METRIC_COUNT];
    bool has_odd_counts;
    char long_name[420];
    buffer out;
} maker;

static dd_bytes any_file(dd_random *random)
{
    static const char *const files[] = {"a.m", "a.m", "b.m", "", "  c.m", " ", "\n.m"};
    return dd_bytes_of(PICK(random, files));
}

static dd_label any_label(maker *m, bool repaired)
{
    static const char *const modules[] = {"a", "a", "a", "b", "b.a", "a.b", " a", "c\"&\\\033"};
    static const char *const names[] = {"f",
                                        "f",
                                        "f",
                                        "g",
                                        "a.f",
                                        "f-g",
                                        "f;g",
                                        "f\\x3bg",
                                        "f/1-0 #2",
                                        "IntroducedFrom__pred__f__12__1",
                                        "TypeSpecOf__pred__f__[T = a]_0"};
    static const char *const placeholders[] = {"placeholder_1", "placeholder_for_lost_calls",
                                               "placeholder_for_unaccounted_time"};
    dd_label label = {.kind = dd_chance(m->random, 20) ? DD_FUNCTION : DD_PREDICATE};
    label.module = dd_bytes_of(PICK(m->random, modules));
    label.def_module = dd_chance(m->random, 30) ? dd_bytes_of("b") : label.module;
    label.name = dd_bytes_of(PICK(m->random, names));
    label.arity = 1 + dd_streak(m->random, 25);
    label.mode = dd_streak(m->random, 25);
    if (repaired && dd_chance(m->random, 40)) {
        label.module = dd_bytes_of("lost+found");
        label.name = dd_bytes_of(PICK(m->random, placeholders));
    } else if (dd_chance(m->random, 12)) {
        label.kind = DD_COMPILER_MADE;
        label.type_name = dd_bytes_of("f");
        label.name = dd_bytes_of(dd_chance(m->random, 50) ? "__Unify__" : "__Index__");
    } else if (dd_chance(m->random, 3)) {
        label.name = dd_after(dd_bytes_of(m->long_name), dd_below(m->random, 36));
    }
    return label;
}

static void add_proc(maker *m, made_proc *proc, bool repaired)
{
    static const char *const paths[MOST_SITES] = {"c1;", "c2;", "c3;", "c4;"};
    proc->ps.label = any_label(m, repaired);
    proc->ps.file = any_file(m->random);
    proc->ps.line = dd_below(m->random, 200);
    proc->ps.site_count = dd_chance(m->random, 10) ? 0 : 1 + dd_below(m->random, MOST_SITES);
    if (dd_coverage_of(&m->header) != DD_NO_COVERAGE) {
        proc->ps.point_count = dd_below(m->random, MOST_POINTS + 1);
    }
    for (size_t i = 0; i < proc->ps.site_count; i++) {
        dd_css *site = &proc->sites[i];
        site->kind = dd_chance(m->random, 40) ? DD_NORMAL : (uint8_t)(1 + dd_below(m->random, 4));
        site->callee = 1 + dd_below(m->random, (uint32_t)m->proc_count - 1);
        site->line = dd_below(m->random, 4);
        site->goal_path = dd_bytes_of(paths[i]);
        if (m->header.version >= DD_FORMAT_WITH_SITE_FILES && dd_chance(m->random, 40)) {
            site->file = any_file(m->random);
        }
    }
}

static void make_counts_odd(maker *m, uint64_t *c)
{
    switch (dd_below(m->random, 24)) {
    case 0:
        memset(c, 0, DD_COUNTER_COUNT * sizeof *c);
        break;
    case 1:
        c[DD_REDOS] += c[DD_CALL_SEQS] + dd_below(m->random, 2);
        c[DD_CALL_SEQS] = 0;
        break;
    case 2:
        c[DD_EXITS] += UINT64_C(1) << 31;
        c[DD_FAILS] += UINT64_C(1) << 31;
        c[DD_CALL_SEQS] -= dd_chance(m->random, 20) ? c[DD_CALL_SEQS] : 0;
        break;
    case 3:
        c[DD_WORDS] = c[DD_ALLOCS] / 2;
        break;
    case 4:
        c[DD_EXITS] += 1 << 29;
        c[DD_CALL_SEQS] += 1 << 29;
        break;
    default:
        break;
    }
}

static dd_csd any_counts(maker *m)
{
    dd_csd csd = {0};
    uint64_t *c = csd.counters;
    c[DD_REDOS] = dd_streak(m->random, 20);
    c[DD_FAILS] = dd_streak(m->random, 20);
    c[DD_EXCPS] = dd_streak(m->random, 20);
    c[DD_EXITS] = c[DD_REDOS] + 1 + dd_below(m->random, m->cost_bounds[DD_COST_CALL_SEQS]);
    c[DD_CALL_SEQS] = c[DD_EXITS] + c[DD_FAILS] + c[DD_EXCPS] - c[DD_REDOS];
    c[DD_QUANTA] =
        dd_chance(m->random, 50) ? dd_below(m->random, m->cost_bounds[DD_COST_QUANTA]) : 0;
    if (dd_chance(m->random, 70)) {
        c[DD_ALLOCS] = dd_below(m->random, m->cost_bounds[DD_COST_ALLOCS]);
        c[DD_WORDS] = c[DD_ALLOCS] + dd_below(m->random, m->cost_bounds[DD_COST_WORDS]);
    }
    if (m->has_odd_counts) {
        make_counts_odd(m, c);
    }
    for (dd_counter each = 0; each < DD_COUNTER_COUNT; each++) {
        csd.mask |= c[each] != 0 ? dd_counter_bit(each) : 0;
    }
    m->header.user_quanta += c[DD_QUANTA];
    m->header.call_seqs = (uint32_t)(m->header.call_seqs + c[DD_CALL_SEQS]);
    return csd;
}

/* A call leads to a new context, or back to one above it, so each clique has one entry. */
static void try_call(maker *m, size_t from, uint32_t percent_back)
{
    made_context *caller = &m->contexts[from];
    const made_proc *proc = &m->procs[caller->proc];
    const size_t slot = dd_below(m->random, (uint32_t)proc->ps.site_count);
    const bool is_normal = proc->sites[slot].kind == DD_NORMAL;
    if (proc->ps.site_count == 0 || (is_normal && caller->is_used[slot])) {
        return;
    }
    const size_t callee = is_normal ? (size_t)proc->sites[slot].callee
                                    : 1 + dd_below(m->random, (uint32_t)m->proc_count - 1);
    size_t to = from;
    while (to != 0 && !(m->contexts[to].proc == callee && dd_chance(m->random, percent_back))) {
        to = m->contexts[to].parent;
    }
    if (to == 0) {
        to = m->context_count++;
        m->contexts[to] = (made_context){.proc = callee, .parent = from};
    }
    caller->is_used[slot] = true;
    m->calls[m->call_count] = (made_call){from, slot, any_counts(m)};
    m->calls[m->call_count++].csd.callee = to;
}

static uint64_t id_of(const maker *m, uint64_t index, size_t count)
{
    REQUIRE(index < count);
    return (index + m->id_shift) % count + 1;
}

static void write_record(maker *m, dd_record record)
{
    REQUIRE(dd_encode_record(&m->header, &record, (dd_padding){0}, sink_into(&m->out), NULL) ==
            DD_OK);
}

static void write_context(maker *m, size_t index)
{
    const made_proc *proc = &m->procs[m->contexts[index].proc];
    uint8_t slots[MOST_SITES];
    uint64_t counts[MOST_POINTS];
    dd_entry entries[MOST_CALLS];
    dd_pd pd = {.ps = id_of(m, m->contexts[index].proc, m->proc_count),
                .slots = slots,
                .slot_count = proc->ps.site_count,
                .entries = entries,
                .counts = counts};
    while (dd_coverage_of(&m->header) == DD_COVERAGE_BY_PD &&
           pd.point_count < proc->ps.point_count) {
        counts[pd.point_count++] =
            dd_chance(m->random, 5) ? INT64_MAX - 1 : dd_streak(m->random, 40);
    }
    for (size_t slot = 0; slot < pd.slot_count; slot++) {
        slots[slot] = proc->sites[slot].kind;
        for (size_t i = 0; i < m->call_count; i++) {
            if (m->calls[i].from == index && m->calls[i].slot == slot) {
                entries[pd.entry_count++] = (dd_entry){id_of(m, i, m->call_count), slot};
            }
        }
    }
    write_record(m, (dd_record){.kind = DD_PD, .id = id_of(m, index, m->context_count), .pd = pd});
}

static void write_proc(maker *m, size_t index, uint64_t *last_site)
{
    static const char *const paths[MOST_POINTS] = {"t;", "e;", "d1;"};
    uint64_t sites[MOST_SITES];
    dd_point points[MOST_POINTS] = {{.type = 0}};
    dd_ps ps = m->procs[index].ps;
    ps.sites = sites;
    ps.points = points;
    for (size_t i = 0; i < ps.site_count; i++) {
        dd_css css = m->procs[index].sites[i];
        css.callee = css.kind == DD_NORMAL ? id_of(m, css.callee, m->proc_count) : 0;
        sites[i] = ++*last_site;
        write_record(m, (dd_record){.kind = DD_CSS, .id = sites[i], .css = css});
    }
    for (size_t i = 0; i < MOST_POINTS && i < ps.point_count; i++) {
        points[i] = (dd_point){dd_bytes_of(paths[i]), dd_below(m->random, 2), 0};
        if (dd_coverage_of(&m->header) == DD_COVERAGE_BY_PS) {
            points[i].count = dd_streak(m->random, 60);
        }
    }
    write_record(m, (dd_record){.kind = DD_PS, .id = id_of(m, index, m->proc_count), .ps = ps});
}

static buffer write_all(maker *m)
{
    m->header.sizes[DD_PS] = m->proc_count;
    m->header.sizes[DD_PD] = m->context_count;
    m->header.sizes[DD_CSD] = m->call_count;
    for (size_t i = 0; i < m->proc_count; i++) {
        m->header.sizes[DD_CSS] += m->procs[i].ps.site_count;
    }
    m->header.root = id_of(m, 0, m->context_count);
    REQUIRE(dd_encode_header(&m->header, (dd_padding){0}, sink_into(&m->out), NULL) == DD_OK);
    for (size_t i = 0; i < m->context_count; i++) {
        write_context(m, i);
    }
    for (size_t i = 0; i < m->call_count; i++) {
        dd_csd csd = m->calls[i].csd;
        csd.callee = id_of(m, csd.callee, m->context_count);
        write_record(m, (dd_record){.kind = DD_CSD, .id = id_of(m, i, m->call_count), .csd = csd});
    }
    uint64_t last_site = 0;
    for (size_t i = 0; i < m->proc_count; i++) {
        write_proc(m, i, &last_site);
    }
    return m->out;
}

static void start(maker *m, dd_random *random, size_t proc_count)
{
    REQUIRE(proc_count <= MOST_MADE_UP_PROCS);
    *m = (maker){.random = random, .proc_count = proc_count, .context_count = 1};
    m->header = (dd_header){
        .version = DD_NEWEST_FORMAT, .program = dd_bytes_of("./made\tup"), .flags = 0x108};
    m->procs[0].ps = (dd_ps){.label = dd_root_label(), .site_count = 1};
    m->procs[0].sites[0].kind = DD_CALLBACK;
}

static void add_calls(maker *m)
{
    static const uint32_t percents_back[] = {0, 30, 60, 90, 100};
    static const uint32_t percents_deeper[] = {0, 40, 60, 80, 100};
    const uint32_t percent_back = PICK(m->random, percents_back);
    const uint32_t percent_deeper = PICK(m->random, percents_deeper);
    const uint32_t tries = dd_chance(m->random, 25) ? MOST_CALLS : dd_below(m->random, 32);
    for (uint32_t i = 0; i < tries; i++) {
        const uint32_t count = (uint32_t)m->context_count;
        try_call(m, dd_chance(m->random, percent_deeper) ? count - 1 : dd_below(m->random, count),
                 percent_back);
    }
}

buffer made_up_run(dd_random *random)
{
    static const uint32_t bounds[] = {0, 2, 2, 5, 40, 1500, 3000000};
    static const uint32_t clock_rates[] = {100, 100, 0, 1, 7, 1000000000, 1000000001};
    maker m;
    start(&m, random, 2 + dd_below(random, 11));
    memset(m.long_name, 'x', sizeof m.long_name - 1);
    m.header.version = dd_chance(random, 25) ? 8 : 9;
    m.header.flags |= (uint64_t)dd_below(random, 3) << 12;
    m.header.ticks_per_second = PICK(random, clock_rates);
    m.id_shift = dd_below(random, 4);
    m.has_odd_counts = dd_chance(random, 25);
    for (dd_metric metric = 0; metric < DD_METRIC_COUNT; metric++) {
        m.cost_bounds[metric] = PICK(random, bounds);
    }
    const bool repaired = dd_chance(random, 30);
    for (size_t i = 1; i < m.proc_count; i++) {
        add_proc(&m, &m.procs[i], repaired);
    }
    add_calls(&m);
    return write_all(&m);
}

buffer made_up_program(const dd_label *labels, size_t count)
{
    dd_random unused = {0};
    maker m;
    start(&m, &unused, count + 1);
    for (size_t i = 0; i < count; i++) {
        m.procs[i + 1].ps.label = labels[i];
    }
    return write_all(&m);
}
