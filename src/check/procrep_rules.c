#include "base/sort.h"
#include "check/procrep.h"
#include "data/label.h"

/* Two equal items. `second` is the later, so it is 0 if no two are equal. */
typedef struct {
    uint32_t first;
    uint32_t second;
} twins;

static twins find_twins(dd_task *task, size_t count, dd_comparison *compare, const void *context)
{
    uint32_t *order = dd_sorted_range(task, 0, count, compare, context);
    size_t at = 1;
    while (at < count && compare(context, order[at - 1], order[at]) != 0) {
        at++;
    }
    const twins found = at < count ? (twins){order[at - 1], order[at]} : (twins){0};
    dd_free(order);
    return found;
}

static int compare_modules(const void *context, uint32_t a, uint32_t b)
{
    const dd_module *modules = context;
    return dd_compare_bytes(modules[a].name, modules[b].name);
}

static int compare_bodies(const void *context, uint32_t a, uint32_t b)
{
    const dd_body *bodies = context;
    return dd_compare_labels(&bodies[a].label, &bodies[b].label);
}

static int compare_variables(const void *context, uint32_t a, uint32_t b)
{
    const uint32_t *table = context;
    return dd_compare_numbers(table[(size_t)a * DD_TABLE_WORDS], table[(size_t)b * DD_TABLE_WORDS]);
}

static int compare_strings(const void *context, uint32_t a, uint32_t b)
{
    const char *const *strings = context;
    return strcmp(strings[a], strings[b]);
}

/* Adds a finding whose message so far is the body's name. */
static dd_finding *blame(dd_finding_log *log, dd_code code, const dd_body *body, size_t offset)
{
    dd_finding *finding = dd_add_finding(log, code, (dd_place){offset, 1}, "%s", "");
    if (finding != NULL) {
        dd_name_finding(finding, dd_label_excerpt(&body->label).text);
    }
    return finding;
}

static void check_body(dd_finding_log *log, const dd_procrep *p, const dd_body *body)
{
    const uint32_t *table = p->words + body->table + 1;
    const twins same = find_twins(log->task, p->words[body->table], compare_variables, table);
    if (same.second != 0) {
        dd_amend(blame(log, DD_DUPLICATE_NAME, body, body->offset),
                 "its table names variable %" PRIu32 " twice",
                 table[(size_t)same.second * DD_TABLE_WORDS]);
    }
    if (body->label.arity > INT32_MAX || body->label.mode > INT32_MAX) {
        dd_amend(blame(log, DD_NUMBER_TOO_LARGE, body, body->offset),
                 "its arity or mode has more than 31 bits");
    }
    if (!dd_same_bytes(body->label.def_module, p->modules[body->module].name)) {
        dd_amend(blame(log, DD_ODD_PROCREP, body, body->offset),
                 "it is defined in %s, but stands in module %s",
                 dd_excerpt_of(body->label.def_module).text,
                 dd_excerpt_of(p->modules[body->module].name).text);
    }
    for (const dd_goal *goal = p->goals + body->goals.first;
         goal < p->goals + dd_run_end(body->goals); goal++) {
        if (goal->tag == GOAL_SCOPE && p->words[goal->fields] != (goal->det != goal[1].det)) {
            dd_amend(blame(log, DD_ODD_PROCREP, body, goal->offset + 1),
                     "a scope has cut %" PRIu32 ", but makes %s %s", p->words[goal->fields],
                     dd_det_name(goal[1].det), dd_det_name(goal->det));
        }
    }
}

static void check_bodies(dd_finding_log *log, const dd_procrep *procrep, dd_run run)
{
    const dd_body *bodies = procrep->bodies + run.first;
    const twins same = find_twins(log->task, run.count, compare_bodies, bodies);
    if (same.second != 0) {
        const dd_body *later = &bodies[same.second];
        dd_finding *finding = blame(log, DD_DUPLICATE_NAME, later, later->offset);
        dd_amend(finding, "an earlier body has this label");
        dd_relate(finding, (dd_place){bodies[same.first].offset, 1});
    }
    for (uint32_t i = 0; i < run.count; i++) {
        check_body(log, procrep, &bodies[i]);
    }
}

/* The table must be sound. */
static void check_strings(dd_finding_log *log, dd_bytes input, const dd_module *module)
{
    const char **strings = dd_alloc(log->task, 1, sizeof *strings);
    size_t count = 0;
    const dd_bytes table = module->strings;
    for (size_t at = 0; at < table.size; at += strlen(strings[count++]) + 1) {
        strings = dd_grow(log->task, strings, count + 1, sizeof *strings);
        strings[count] = (const char *)table.data + at;
    }
    const twins same = find_twins(log->task, count, compare_strings, strings);
    if (same.second != 0) {
        const dd_bytes later = dd_bytes_of(strings[same.second]);
        dd_add_finding(log, DD_ODD_PROCREP,
                       (dd_place){(size_t)(later.data - input.data), later.size + 1},
                       "module %s: the string table has \"%s\" twice",
                       dd_excerpt_of(module->name).text, dd_excerpt_of(later).text);
    }
    dd_free(strings);
}

void dd_check_procrep_model(dd_finding_log *log, dd_bytes input, const dd_procrep *procrep)
{
    const dd_module *modules = procrep->modules;
    const twins same = find_twins(log->task, procrep->used.modules, compare_modules, modules);
    if (same.second != 0) {
        dd_relate(dd_add_finding(log, DD_DUPLICATE_NAME, (dd_place){modules[same.second].offset, 1},
                                 "an earlier module is also named %s",
                                 dd_excerpt_of(modules[same.second].name).text),
                  (dd_place){modules[same.first].offset, 1});
    }
    for (uint32_t i = 0; i < procrep->used.modules; i++) {
        if (dd_flaw_in_strings(modules[i].strings) == SIZE_MAX) {
            check_strings(log, input, &modules[i]);
        }
        if (modules[i].bodies.count > 0) {
            check_bodies(log, procrep, modules[i].bodies);
        }
    }
}
