#include "check/procrep.h"
#include "data/label.h"
#include "data/twins.h"

/* `second` is 0 if no two items are equal. */
static dd_twins first_twins(dd_task *task, dd_items items)
{
    dd_twins *all = dd_find_twins(task, &items);
    const dd_twins first = all != NULL ? *all : (dd_twins){0};
    dd_free(all);
    return first;
}

static uint64_t hash_module(const void *modules, uint32_t nth)
{
    return dd_hash_words(0, ((const dd_module *)modules)[nth].name);
}

static uint64_t hash_body(const void *bodies, uint32_t nth)
{
    return dd_hash_label(&((const dd_body *)bodies)[nth].label);
}

static uint64_t variable_at(const void *table, uint32_t nth)
{
    return ((const uint32_t *)table)[(size_t)nth * DD_TABLE_WORDS];
}

static uint64_t hash_string(const void *strings, uint32_t nth)
{
    return dd_hash_words(0, ((const dd_bytes *)strings)[nth]);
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
    return dd_compare_numbers(variable_at(context, a), variable_at(context, b));
}

static int compare_strings(const void *context, uint32_t a, uint32_t b)
{
    const dd_bytes *strings = context;
    return dd_compare_bytes(strings[a], strings[b]);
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
    const dd_twins same = first_twins(
        log->task, (dd_items){table, p->words[body->table], variable_at, compare_variables});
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
    const dd_twins same =
        first_twins(log->task, (dd_items){bodies, run.count, hash_body, compare_bodies});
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
    dd_bytes *strings = dd_alloc(log->task, 1, sizeof *strings);
    size_t count = 0;
    const dd_bytes table = module->strings;
    for (size_t at = 0; at < table.size; at += strings[count++].size + 1) {
        strings = dd_grow(log->task, strings, count + 1, sizeof *strings);
        strings[count] = dd_bytes_of((const char *)table.data + at);
    }
    const dd_twins same =
        first_twins(log->task, (dd_items){strings, count, hash_string, compare_strings});
    if (same.second != 0) {
        const dd_bytes later = strings[same.second];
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
    const dd_twins same = first_twins(
        log->task, (dd_items){modules, procrep->used.modules, hash_module, compare_modules});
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
