/* The bodies of a procrep as text: each goal on a line, indented, with its goal path. */
#include "base/sort.h"
#include "check/procrep.h"
#include "data/label.h"
#include "report/find.h"
#include "report/names.h"

typedef struct {
    const char *wanted;
    dd_fit best_fit; /* Of `wanted` to any body. */
    dd_output out;
    dd_procrep procrep;
    const dd_body *body;
    uint32_t *by_number; /* The entries of its table. */
    uint32_t entry_count;
} lister;

static const uint32_t *table_entry(const lister *l, uint32_t index)
{
    return l->procrep.words + l->body->table + 1 + (size_t)index * DD_TABLE_WORDS;
}

static int compare_entries(const void *context, uint32_t a, uint32_t b)
{
    return dd_compare_numbers(*table_entry(context, a), *table_entry(context, b));
}

static void append_ref(lister *l, uint32_t ref)
{
    const dd_expansion s =
        dd_expand_string_ref(l->procrep.dialect, l->procrep.modules[l->body->module].strings, ref);
    dd_append_text(&l->out, "%s%s", dd_name_from(dd_bytes_of(s.text)).text,
                   strlen(s.text) == DD_LONGEST_EXPANSION ? "..." : "");
}

static void append_variable(lister *l, uint32_t number)
{
    uint32_t low = 0;
    for (uint32_t high = l->entry_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        const bool before = *table_entry(l, l->by_number[middle]) < number;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    const uint32_t *entry = low < l->entry_count ? table_entry(l, l->by_number[low]) : NULL;
    if (entry != NULL && entry[0] == number && entry[1] != 0) {
        append_ref(l, entry[1]);
    } else if (number != 0) {
        dd_append_byte(&l->out, 'V');
    }
    dd_append_text(&l->out, "_%.0" PRIu32, number); /* An absent one, 0, shows no digit. */
}

static void append_variables(lister *l, const uint32_t *list)
{
    for (uint32_t i = 1; i <= list[0]; i++) {
        dd_append_text(&l->out, i > 1 ? ", " : "(");
        append_variable(l, list[i]);
    }
    dd_append_text(&l->out, list[0] > 0 ? ")" : "");
}

static void append_atomic(lister *l, const dd_goal *goal)
{
    const uint32_t *tail = dd_tail_of(&l->procrep, goal);
    const uint32_t *words = l->procrep.words + goal->fields;
    const char *letter = dd_goal_kinds[goal->tag].fields;
    for (char previous = ' '; words < tail;
         previous = *letter, words += dd_field_size(*letter++, words)) {
        if (*letter == 'V' || *letter == 'O') {
            append_variables(l, words);
            continue;
        }
        dd_append_text(&l->out, previous == 's'                     ? "."
                                : previous == 'v' && *letter != 'm' ? " = "
                                                                    : " ");
        if (*letter == 'm') {
            dd_append_text(&l->out, "#%" PRIu32, *words);
        } else {
            (*letter == 'v' ? append_variable : append_ref)(l, *words);
        }
    }
    dd_append_text(&l->out, ", line %" PRIu32 "%s", tail[1], tail[0] != 0 ? " of " : "");
    append_ref(l, tail[0]);
    dd_append_text(&l->out, tail[2] > 0 ? ", binds " : "");
    append_variables(l, tail + 2);
}

static void append_functors(lister *l, const uint32_t *words)
{
    for (uint32_t i = 0; i <= words[2]; i++) {
        const uint32_t *functor = i == 0 ? words : words + 1 + 2 * (size_t)i;
        dd_append_text(&l->out, i == 0 ? "case " : ", ");
        append_ref(l, functor[0]);
        dd_append_text(&l->out, "/%" PRIu32, functor[1]);
    }
    dd_append_text(&l->out, ": ");
}

static void append_goal(lister *l, uint32_t index)
{
    const dd_goal *goals = l->procrep.goals;
    const dd_goal *goal = &goals[index];
    const dd_path_text path = dd_path_to(&l->procrep, index);
    dd_append_text(&l->out, "%08zx    %*s", goal->offset, 2 * (int)path.steps, "");
    if (path.steps > 0 && goals[goal->parent].tag == GOAL_SWITCH) {
        append_functors(l, l->procrep.words + goal->functors);
    }
    dd_append_text(&l->out, "%s", dd_goal_kinds[goal->tag].name);
    if (dd_is_atomic(goal)) {
        append_atomic(l, goal);
    } else if (goal->tag == GOAL_SWITCH) {
        dd_append_text(&l->out,
                       l->procrep.words[goal->fields] != 0 ? " on " : " that can fail, on ");
        append_variable(l, l->procrep.words[goal->fields + 1]);
    }
    dd_append_text(&l->out, ", %s  [%s]\n", dd_det_name(goal->det), path.text);
}

static void append_body(lister *l, const dd_body *body)
{
    static const char *const insts[] = {"free", "ground", "other"};
    l->body = body;
    l->entry_count = l->procrep.words[body->table];
    l->by_number = dd_sorted_range(l->out.task, 0, l->entry_count, compare_entries, l);
    dd_append_text(&l->out, "%08zx  %s is %s, file ", body->offset, dd_name_of(&body->label).text,
                   dd_det_name(body->det));
    append_ref(l, body->file);
    for (size_t i = 0; i < l->procrep.words[body->head]; i++) {
        const uint32_t *argument = l->procrep.words + body->head + 1 + i * DD_HEAD_WORDS;
        dd_append_text(&l->out, i == 0 ? ", head " : ", ");
        append_variable(l, argument[0]);
        dd_append_text(&l->out, " %s>>%s", insts[argument[1]], insts[argument[2]]);
    }
    dd_append_byte(&l->out, '\n');
    for (uint32_t i = body->goals.first; i < dd_run_end(body->goals); i++) {
        append_goal(l, i);
    }
    dd_free(l->by_number);
}

static dd_fit find_best_fit(const lister *l)
{
    dd_fit best = DD_FITS_WITHOUT_MODULE;
    for (uint32_t i = 0; l->wanted != NULL && i < l->procrep.used.bodies; i++) {
        const dd_fit fit = dd_fit_of(l->wanted, &l->procrep.bodies[i].label);
        best = fit > best ? fit : best;
    }
    return best;
}

static void append_module(lister *l, const dd_module *module)
{
    static const char *const dialects[] = {"5a", "5b", "5c", "6"};
    if (l->wanted == NULL) {
        dd_append_text(&l->out, "%08zx  module %s", module->offset,
                       dd_name_from(module->name).text);
        dd_append_text(&l->out,
                       ": dialect %s, %" PRIu32 " procedures, %zu bytes of strings, %" PRIu64
                       " types\n",
                       dialects[l->procrep.dialect], module->bodies.count, module->strings.size,
                       module->types.count);
    }
    for (uint32_t i = module->bodies.first; i < dd_run_end(module->bodies); i++) {
        if (l->wanted == NULL || dd_fit_of(l->wanted, &l->procrep.bodies[i].label) == l->best_fit) {
            append_body(l, &l->procrep.bodies[i]);
        }
    }
}

static dd_status list(dd_task *task, dd_bytes input, const char *name, dd_sink sink,
                      dd_findings *findings)
{
    lister *l = &(lister){.wanted = name, .out = {.task = task, .sink = sink}};
    dd_finding_log log = {.task = task};
    l->procrep = dd_check_procrep(&log, input);
    l->best_fit = find_best_fit(l);
    const dd_status verdict = dd_hand_over(&log, findings);
    for (uint32_t i = 0; i < l->procrep.used.modules; i++) {
        append_module(l, &l->procrep.modules[i]);
    }
    dd_flush(&l->out);
    return verdict == DD_OK && l->wanted != NULL && l->body == NULL ? DD_NOT_FOUND : verdict;
}

dd_status dd_list_procrep(dd_bytes input, const char *name, dd_sink sink, dd_findings *findings,
                          const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, list(task, input, name, sink, findings));
}
