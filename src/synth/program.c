/* The odds here and in generate.c give the shape of a real program's profile: about 3 slots and 4
 * coverage counts for each PD, and 0.7 PDs for each CSD. */
#include "synth/program.h"

#include "data/label.h"

enum {
    MODULE_SIZE = 72,
    RECURSION_GROUP = 3, /* Neighbours that tend to call each other. */
};

typedef struct {
    dd_task *task;
    dd_profile *profile;
    dd_random random;
    uint32_t proc_count;
    uint64_t *sites;
    dd_point *points;
} inventor;

static const char *pick(inventor *v, const char *const *words, size_t count)
{
    return words[dd_below(&v->random, (uint32_t)count)];
}

static dd_bytes invent_name(inventor *v, uint32_t id, uint8_t kind)
{
    static const char *const verbs[] = {"parse", "fold",  "lookup", "insert",
                                        "merge", "print", "check",  "visit"};
    static const char *const nouns[] = {"term", "tree",  "list", "goal",
                                        "type", "token", "map",  "state"};
    const char *verb = pick(v, verbs, DD_COUNT_OF(verbs));
    const char *noun = pick(v, nouns, DD_COUNT_OF(nouns));
    if (id % 40 == 7) {
        return dd_format_bytes(v->task, "IntroducedFrom__%s__%s_%s__%" PRIu32 "__1",
                               kind == DD_FUNCTION ? "func" : "pred", verb, noun, id);
    }
    if (id % 50 == 9) {
        return dd_format_bytes(v->task, "TypeSpecOf__pred_or_func__%s_%" PRIu32 "__[T = %s]_0_1",
                               verb, id, noun);
    }
    return id == DD_MAIN_PROC ? dd_bytes_of("main")
                              : dd_format_bytes(v->task, "%s_%s_%" PRIu32, verb, noun, id);
}

void dd_make_up_name(dd_task *task, dd_label *label, uint32_t id, uint32_t line)
{
    const char *kind = label->kind == DD_FUNCTION ? "func" : "pred";
    const char *source = id % 3 == 0 ? "map_all" : "fold_all";
    const int module_size = (int)label->module.size;
    const char *module = (const char *)label->module.data;
    switch (label->kind == DD_COMPILER_MADE ? 0 : id % 40) {
    case 6:
    case 8:
    case 27:
        label->name = dd_format_bytes(task, "lambda%s_%.*s_m_%" PRIu32, id % 80 == 8 ? "2" : "",
                                      module_size, module, line);
        break;
    case 12:
    case 16:
    case 24:
        label->name = dd_format_bytes(task, "%s__ho%" PRIu32, source, id);
        break;
    case 15:
        label->name =
            dd_format_bytes(task, "UnusedArgs__%s__%s__ho%" PRIu32 "__ho%" PRIu32 "__[1]_0", kind,
                            source, id - 3, id);
        break;
    case 18:
        label->name = dd_format_bytes(task, "loop_inv__%s__%s__ho%" PRIu32 "__%" PRIu32 "__1_0",
                                      kind, source, id, line);
        break;
    case 22:
        label->name = dd_format_bytes(
            task, "UnusedArgs__%s__IntroducedFrom__%s__%s__%" PRIu32 "__1__ho%" PRIu32 "__[1]_0",
            kind, kind, source, line, id);
        break;
    case 33:
        label->name = dd_format_bytes(task, "LCMC__%s__%s__%" PRIu32, kind, source, id);
        break;
    default:
        break;
    }
}

static uint32_t line_of(uint32_t id)
{
    return 10 + id % MODULE_SIZE * 25;
}

static dd_label invent_label(inventor *v, uint32_t id)
{
    static const char *const specials[] = {"__Unify__", "__Compare__", "__CompareRep__",
                                           "__Index__"};
    dd_label label = {.module = dd_format_bytes(v->task, "unit%" PRIu32, id / MODULE_SIZE)};
    label.def_module = label.module;
    label.arity = 1 + dd_below(&v->random, 5);
    label.mode = dd_streak(&v->random, 10);
    if (id % DD_SPECIAL_EVERY == 0) {
        label.kind = DD_COMPILER_MADE;
        label.type_name = dd_format_bytes(v->task, "type%" PRIu32, id);
        label.name = dd_bytes_of(pick(v, specials, DD_COUNT_OF(specials)));
    } else {
        label.kind = id % 4 == 3 ? DD_FUNCTION : DD_PREDICATE;
        label.name = invent_name(v, id, label.kind);
        dd_make_up_name(v->task, &label, id, line_of(id));
    }
    if (id == DD_CATCH_PROC) {
        const dd_bytes module = dd_bytes_of("exception");
        label = (dd_label){.module = module,
                           .def_module = module,
                           .name = dd_bytes_of("builtin_catch"),
                           .arity = 3,
                           .mode = 4 + label.arity % 2};
    }
    return label;
}

/* The paths of one procedure differ in their first step. */
static dd_bytes invent_path(inventor *v, uint32_t nth)
{
    static const char *const steps[] = {"",   "",    "t;",  "e;",    "?;",     "~;",
                                        "q;", "q!;", "d2;", "s1-2;", "s2-na;", "c3;"};
    const char *second = pick(v, steps, DD_COUNT_OF(steps));
    return dd_format_bytes(v->task, "c%" PRIu32 ";%s%s", nth + 1, second,
                           pick(v, steps, DD_COUNT_OF(steps)));
}

static uint32_t invent_callee(inventor *v, uint32_t caller)
{
    const uint32_t roll = dd_below(&v->random, 100);
    const uint32_t neighbour =
        caller - caller % RECURSION_GROUP +
        (caller + 1 + dd_below(&v->random, RECURSION_GROUP - 1)) % RECURSION_GROUP;
    if (roll < 28 && caller != DD_MAIN_PROC) {
        return caller;
    }
    if (roll < 62 && neighbour > DD_MAIN_PROC && neighbour <= v->proc_count) {
        return neighbour;
    }
    return DD_MAIN_PROC + 1 + dd_below(&v->random, v->proc_count - DD_MAIN_PROC);
}

static uint8_t invent_call_kind(inventor *v)
{
    const uint32_t roll = dd_below(&v->random, 100);
    return roll < 84   ? DD_NORMAL
           : roll < 92 ? DD_SPECIAL
           : roll < 97 ? DD_HIGHER_ORDER
           : roll < 99 ? DD_METHOD
                       : DD_CALLBACK;
}

uint64_t dd_add_site(dd_task *task, dd_profile *profile, const dd_css *css)
{
    const dd_record record = {.kind = DD_CSS, .id = dd_last(profile, DD_CSS) + 1, .css = *css};
    dd_store(task, profile, &record);
    return record.id;
}

static uint64_t invent_site(inventor *v, uint32_t proc, uint32_t slot, uint64_t line)
{
    dd_css css = {.line = line + 2 + slot, .goal_path = invent_path(v, slot)};
    css.kind = proc == DD_MAIN_PROC ? (uint8_t)(slot % (DD_CALLBACK + 1)) : invent_call_kind(v);
    if (css.kind == DD_NORMAL) {
        css.callee = invent_callee(v, proc);
        css.type_subst = dd_bytes_of(dd_chance(&v->random, 2) ? "T = int" : "");
    }
    if (dd_chance(&v->random, 4) && dd_css_has_file(v->profile->header.version)) {
        css.file = dd_bytes_of("inlined.opt");
    }
    return dd_add_site(v->task, v->profile, &css);
}

static void invent_proc(inventor *v, uint32_t id)
{
    dd_ps ps = {.label = invent_label(v, id), .line = line_of(id)};
    ps.file = dd_format_bytes(v->task, "unit%" PRIu32 ".m", id / MODULE_SIZE);
    ps.in_interface = dd_chance(&v->random, 40);
    ps.site_count = id == DD_MAIN_PROC ? 8 : dd_streak(&v->random, 75);
    v->sites = dd_grow(v->task, v->sites, ps.site_count, sizeof *v->sites);
    for (uint32_t slot = 0; slot < ps.site_count; slot++) {
        v->sites[slot] = invent_site(v, id, slot, ps.line);
    }
    const uint32_t point_count = dd_streak(&v->random, 79);
    v->points = dd_grow(v->task, v->points, point_count, sizeof *v->points);
    for (uint32_t i = 0; i < point_count; i++) {
        v->points[i] = (dd_point){.goal_path = invent_path(v, i)};
        v->points[i].type = dd_chance(&v->random, 64);
    }
    ps.sites = v->sites;
    ps.points = v->points;
    ps.point_count = dd_coverage_of(&v->profile->header) != DD_NO_COVERAGE ? point_count : 0;
    dd_store(v->task, v->profile, &(dd_record){.kind = DD_PS, .id = id, .ps = ps});
}

void dd_add_root_proc(dd_task *task, dd_profile *profile)
{
    const dd_bytes runtime = dd_bytes_of(DD_ROOT_NAME);
    const uint64_t callback =
        dd_add_site(task, profile, &(dd_css){.kind = DD_CALLBACK, .file = runtime});
    const dd_ps root = {.label = dd_root_label(),
                        .file = runtime,
                        .in_interface = 1,
                        .sites = &callback,
                        .site_count = 1};
    dd_store(task, profile, &(dd_record){.kind = DD_PS, .id = DD_ROOT_PROC, .ps = root});
}

void dd_invent_program(dd_task *task, dd_profile *profile, uint32_t proc_count, uint64_t seed)
{
    inventor v = {.task = task, .profile = profile, .random = {seed}, .proc_count = proc_count};
    dd_add_root_proc(task, profile);
    for (uint32_t id = DD_MAIN_PROC; id <= proc_count; id++) {
        invent_proc(&v, id);
    }
}
