#include "base/sort.h"
#include "check/procrep.h"
#include "data/label.h"
#include "procrep/strings.h"

typedef struct {
    dd_finding_log *log;
    dd_bytes input;
    const dd_procrep *procrep;
} rules;

/* Finds two equal items among `count`. `*second` is the later. */
static bool find_twins(dd_task *task, size_t count, dd_comparison *compare, const void *context,
                       uint32_t *first, uint32_t *second)
{
    uint32_t *order = dd_sorted_range(task, 0, count, compare, context);
    size_t at = 1;
    while (at < count && compare(context, order[at - 1], order[at]) != 0) {
        at++;
    }
    if (at < count) {
        *first = order[at - 1];
        *second = order[at];
    }
    dd_free(order);
    return at < count;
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

DD_PRINTF(5, 6)
static dd_finding *blame(const rules *r, dd_code code, const dd_body *body, size_t offset,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    dd_finding *finding =
        dd_add_finding_list(r->log, code, (dd_place){offset, 1}, format, arguments);
    va_end(arguments);
    if (finding != NULL) {
        dd_name_finding(finding, dd_label_excerpt(&body->label).text);
    }
    return finding;
}

static void check_body(const rules *r, const dd_body *body)
{
    const dd_procrep *p = r->procrep;
    uint32_t first = 0;
    uint32_t second = 0;
    const uint32_t *table = p->words + body->table.first;
    if (find_twins(r->log->task, body->table.count, compare_variables, table, &first, &second)) {
        blame(r, DD_DUPLICATE_NAME, body, body->offset,
              "its table names variable %" PRIu32 " twice", table[(size_t)second * DD_TABLE_WORDS]);
    }
    if (body->label.arity > INT32_MAX || body->label.mode > INT32_MAX) {
        blame(r, DD_NUMBER_TOO_LARGE, body, body->offset,
              "its arity or mode has more than 31 bits");
    }
    if (!dd_same_bytes(body->label.def_module, p->modules[body->module].name)) {
        blame(r, DD_ODD_PROCREP, body, body->offset, "it is defined in %s, but stands in module %s",
              dd_excerpt_of(body->label.def_module).text,
              dd_excerpt_of(p->modules[body->module].name).text);
    }
    for (const dd_goal *goal = p->goals + body->goals.first;
         goal < p->goals + dd_run_end(body->goals); goal++) {
        if (goal->tag == GOAL_SCOPE && p->words[goal->fields] != (goal->det != goal[1].det)) {
            blame(r, DD_ODD_PROCREP, body, goal->offset + 1,
                  "a scope has cut %" PRIu32 ", but makes %s %s", p->words[goal->fields],
                  dd_det_name(goal[1].det), dd_det_name(goal->det));
        }
    }
}

static void check_strings(const rules *r, const dd_module *module)
{
    const char **strings = NULL;
    size_t count = 0;
    const dd_bytes table = module->strings;
    for (size_t at = 0; at < table.size; at += strlen(strings[count++]) + 1) {
        strings = dd_grow(r->log->task, strings, count + 1, sizeof *strings);
        strings[count] = (const char *)table.data + at;
    }
    uint32_t first = 0;
    uint32_t second = 0;
    if (count > 1 && find_twins(r->log->task, count, compare_strings, strings, &first, &second)) {
        const size_t offset = (size_t)(strings[second] - (const char *)r->input.data);
        dd_add_finding(r->log, DD_ODD_PROCREP, (dd_place){offset, strlen(strings[second]) + 1},
                       "module %s: the string table has \"%s\" twice",
                       dd_excerpt_of(module->name).text,
                       dd_excerpt_of(dd_bytes_of(strings[second])).text);
    }
    dd_free(strings);
}

static void check_module(const rules *r, const dd_module *module)
{
    if (dd_flaw_in_strings(module->strings) == SIZE_MAX) {
        check_strings(r, module);
    }
    if (module->bodies.count == 0) {
        return;
    }
    const dd_body *bodies = r->procrep->bodies + module->bodies.first;
    uint32_t first = 0;
    uint32_t second = 0;
    if (find_twins(r->log->task, module->bodies.count, compare_bodies, bodies, &first, &second)) {
        dd_relate(blame(r, DD_DUPLICATE_NAME, &bodies[second], bodies[second].offset,
                        "an earlier body has this label"),
                  (dd_place){bodies[first].offset, 1});
    }
    for (uint32_t i = 0; i < module->bodies.count; i++) {
        check_body(r, &bodies[i]);
    }
}

void dd_check_procrep_model(dd_finding_log *log, dd_bytes input, const dd_procrep *procrep)
{
    const rules r = {log, input, procrep};
    const dd_module *modules = procrep->modules;
    uint32_t first = 0;
    uint32_t second = 0;
    if (find_twins(log->task, procrep->used.modules, compare_modules, modules, &first, &second)) {
        dd_relate(dd_add_finding(log, DD_DUPLICATE_NAME, (dd_place){modules[second].offset, 1},
                                 "an earlier module is also named %s",
                                 dd_excerpt_of(modules[second].name).text),
                  (dd_place){modules[first].offset, 1});
    }
    for (uint32_t i = 0; i < procrep->used.modules; i++) {
        check_module(&r, &modules[i]);
    }
}
