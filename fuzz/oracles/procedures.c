/* Checks the reports by procedure: the tallies, finding by name, and the view of one procedure. */
#include "data/label.h"
#include "oracles/reports.h"

static uint64_t least(uint64_t a, uint64_t b, bool a_counts)
{
    return a_counts && a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void add_member(dd_tally *sum, const context_figures *c)
{
    const bool has_others = sum->contexts++ > 0;
    sum->calls += c->calls;
    sum->calls_made += c->calls_made;
    sum->fewest_made = least(sum->fewest_made, c->calls_made, has_others);
    sum->most_made = most(sum->most_made, c->calls_made);
    sum->wrapped |= c->wrapped;
    add_cost(&sum->own, c->own);
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        sum->least_own.of[m] = least(sum->least_own.of[m], c->own.of[m], has_others);
        sum->most_own.of[m] = most(sum->most_own.of[m], c->own.of[m]);
    }
}

static bool share_row(const figures *f, size_t a, size_t b, bool by_module)
{
    return a == b ||
           (by_module && dd_same_bytes(f->procs[a].label.module, f->procs[b].label.module));
}

static void require_tally(const dd_tally *row, const figures *f, size_t proc, bool by_module)
{
    dd_tally right = {0};
    bool is_below[MOST_IDS] = {false};
    bool is_reached[MOST_IDS] = {false};
    for (size_t member = 1; member <= f->context_count; member++) {
        if (share_row(f, proc, f->contexts[member].proc, by_module)) {
            add_member(&right, &f->contexts[member]);
            for (size_t id = 1; id <= f->context_count; id++) {
                is_below[id] |= f->contexts[id].has_on_stack[member];
                is_reached[id] |= f->contexts[member].reaches[id];
            }
        }
    }
    for (size_t id = 1; id <= f->context_count; id++) {
        add_cost(&right.total, is_below[id] ? f->contexts[id].own : (dd_cost){{0}});
        add_cost(&right.total_at_most, is_reached[id] ? f->contexts[id].own : (dd_cost){{0}});
    }
    const dd_label *label = &f->procs[proc].label;
    REQUIRE(by_module ? dd_same_bytes(row->label->module, label->module)
                      : same_label(row->label, label));
    REQUIRE(row->contexts == right.contexts && row->calls == right.calls);
    REQUIRE(row->calls_made == right.calls_made && row->wrapped == right.wrapped);
    REQUIRE(row->fewest_made == right.fewest_made && row->most_made == right.most_made);
    REQUIRE(same_cost(row->least_own, right.least_own) && same_cost(row->most_own, right.most_own));
    REQUIRE(same_cost(row->own, right.own) && same_cost(row->total, right.total));
    REQUIRE(same_cost(row->total_at_most, right.total_at_most));
}

/* The first by module and label of those that ran and are not done, or 0. */
static size_t next_row(const figures *f, const bool *done)
{
    size_t first = 0;
    for (size_t id = 1; id <= f->proc_count; id++) {
        const dd_label *a = &f->procs[id].label;
        const dd_label *b = &f->procs[first].label;
        const int order = dd_compare_bytes(a->module, b->module);
        if (f->procs[id].ran && !done[id] &&
            (first == 0 || (order != 0 ? order : dd_compare_labels(a, b)) < 0)) {
            first = id;
        }
    }
    return first;
}

void check_tallies(const report_trial *t)
{
    const figures *f = t->right;
    const bool by_module = dd_chance(t->random, 40);
    bool done[MOST_IDS] = {false};
    dd_tallies all;
    REQUIRE(dd_tally_up(t->profile, by_module, &all, t->options) == DD_OK);
    for (size_t i = 0; i < all.count; i++) {
        const size_t proc = next_row(f, done);
        REQUIRE(proc != 0);
        require_tally(&all.items[i], f, proc, by_module);
        for (size_t id = 1; id <= f->proc_count; id++) {
            done[id] |= share_row(f, proc, id, by_module);
        }
    }
    REQUIRE(next_row(f, done) == 0 && same_cost(all.whole, f->whole));
    dd_tallies_free(&all);
    REQUIRE(all.items == NULL && all.count == 0);
}

dd_naming look_up(const report_trial *t, const char *typed, bool named[MOST_IDS])
{
    dd_candidates found;
    REQUIRE(dd_find_procedures(t->profile, typed, &found, NULL) == DD_OK);
    for (size_t i = 0; i < found.count; i++) {
        named[found.items[i].proc] = true;
    }
    const dd_naming naming = found.naming;
    dd_candidates_free(&found);
    return naming;
}

/* A name that is shortened at its end still finds its procedure, unless it is another's number. */
static void require_none_missed(const figures *f, const char *typed, const bool *named)
{
    for (size_t id = 1; strchr(typed, '#') == NULL && id <= f->proc_count; id++) {
        REQUIRE(named[id] || !f->procs[id].ran || !is_short_for(typed, f->procs[id].plain.text));
    }
}

void require_candidates(const report_trial *t, const char *typed, const dd_candidates *found)
{
    const figures *f = t->right;
    REQUIRE(found->count > 0 || found->naming == DD_NAMES_NOTHING);
    REQUIRE(found->naming <= DD_NAMES_UNUSED ||
            (found->count == 1) == (found->naming == DD_NAMES_ONE));
    bool named[MOST_IDS] = {false};
    const char *previous = "";
    for (const dd_candidate *c = found->items; found->count > 0 && c < found->items + found->count;
         c++) {
        REQUIRE(c->proc <= f->proc_count);
        named[c->proc] = true;
        const proc_figures *proc = &f->procs[c->proc];
        REQUIRE(proc->ran == (found->naming != DD_NAMES_UNUSED));
        REQUIRE(found->naming != DD_NAMES_NOTHING || strstr(c->name, typed) != NULL);
        REQUIRE(c->line == proc->line && strcmp(c->file, shown_string(proc->file).text) == 0);
        REQUIRE(strcmp(previous, proc->numbered.text) < 0);
        previous = proc->numbered.text;
        REQUIRE(strcmp(c->name, proc->numbered.text) == 0 ||
                strcmp(c->name, name_with_number(proc).text) == 0);
    }
    require_none_missed(f, typed, named);
    if (found->count > 0 && found->naming != DD_NAMES_UNUSED) {
        const dd_candidate *c = &found->items[dd_below(t->random, (uint32_t)found->count)];
        bool alone[MOST_IDS] = {false};
        REQUIRE(look_up(t, c->name, alone) == DD_NAMES_ONE && alone[c->proc]);
    }
}

void check_finding(const report_trial *t)
{
    const shown_name typed = typed_name(t->right, t->random);
    dd_candidates found;
    REQUIRE(dd_find_procedures(t->profile, typed.text, &found, t->options) == DD_OK);
    require_candidates(t, typed.text, &found);
    dd_candidates_free(&found);
    REQUIRE(found.items == NULL && found.count == 0);
}

static bool is_in_row(const figures *f, const call_figures *call, const call_figures *sample)
{
    return call->site == sample->site && f->contexts[call->to].proc == f->contexts[sample->to].proc;
}

/* `sample` is one of the row's calls. */
static void require_row(const dd_site_calls *row, const figures *f, const call_figures *sample)
{
    const call_figures *end = f->calls + f->call_count;
    bool is_below[MOST_IDS] = {false};
    dd_site_calls right = {0};
    for (const call_figures *call = f->calls; call < end; call++) {
        if (is_in_row(f, call, sample)) {
            right.calls += call->calls;
            right.wrapped |= call->wrapped;
            for (size_t id = 1; call->enters && id <= f->context_count; id++) {
                is_below[id] |= f->contexts[call->to].reaches[id];
            }
        }
    }
    for (const call_figures *call = f->calls; call < end; call++) {
        if (is_below[call->from] || is_in_row(f, call, sample)) {
            add_cost(&right.cost, call->own);
            right.at_least |= !is_below[call->to];
        }
    }
    const site_figures *site = &f->sites[sample->site];
    REQUIRE(row->calls == right.calls && same_cost(row->cost, right.cost));
    REQUIRE(row->wrapped == right.wrapped && row->at_least == right.at_least);
    REQUIRE(dd_same_bytes(row->file, site->file) && row->line == site->css.line);
    REQUIRE(dd_same_bytes(row->goal_path, site->css.goal_path) && row->kind == site->css.kind);
    REQUIRE(strcmp(row->name, f->procs[row->proc].numbered.text) == 0);
}

static void require_rows(figures *f, const dd_procedure *p, dd_metric metric, bool callers)
{
    const dd_site_calls *rows = callers ? p->callers : p->callees;
    const size_t count = callers ? p->caller_count : p->callee_count;
    bool *checked = scratch(f, count, sizeof *checked);
    for (const call_figures *call = f->calls; call < f->calls + f->call_count; call++) {
        if (f->contexts[callers ? call->to : call->from].proc != p->proc) {
            continue;
        }
        const size_t other_end = f->contexts[callers ? call->from : call->to].proc;
        size_t i = 0;
        while (i < count && (rows[i].site_id != call->site || rows[i].proc != other_end)) {
            i++;
        }
        REQUIRE(i < count);
        if (!checked[i]) {
            require_row(&rows[i], f, call);
        }
        checked[i] = true;
    }
    for (size_t i = 0; i < count; i++) {
        REQUIRE(checked[i] && (i == 0 || rows[i - 1].cost.of[metric] >= rows[i].cost.of[metric]));
    }
}

static void require_procedure(figures *f, const dd_procedure *p, dd_metric metric)
{
    const proc_figures *proc = &f->procs[p->proc];
    const ref_ps *ps = &f->model.pss[p->proc - 1];
    dd_ports ports = {0};
    for (size_t id = 1; id <= f->context_count; id++) {
        add_ports(&ports, f->contexts[id].proc == p->proc ? f->contexts[id].ports : (dd_ports){0});
    }
    REQUIRE(strcmp(p->name, proc->numbered.text) == 0);
    REQUIRE(dd_same_bytes(p->file, proc->file) && p->line == proc->line);
    REQUIRE(same_cost(p->whole, f->whole) && same_ports(p->ports, ports));
    require_tally(&p->tally, f, p->proc, false);
    require_rows(f, p, metric, true);
    require_rows(f, p, metric, false);
    REQUIRE(p->point_count == ps->point_count);
    for (size_t i = 0; i < ps->point_count; i++) {
        const dd_located_point *at = &p->points[i];
        REQUIRE(dd_same_bytes(at->point.goal_path, bytes_in(ps->points[i].goal_path)));
        REQUIRE(at->point.type == ps->points[i].type && at->file.size == 0 && at->line == 0);
        REQUIRE(at->point.count == point_count_of(f, p->proc, 0, i));
    }
}

void check_procedure(const report_trial *t)
{
    figures *f = t->right;
    const uint32_t proc =
        dd_chance(t->random, 80)
            ? (uint32_t)f->contexts[1 + dd_below(t->random, (uint32_t)f->context_count)].proc
            : dd_below(t->random, (uint32_t)f->proc_count + 2);
    const dd_metric metric = any_metric_or_none(t);
    const bool ran = proc <= f->proc_count && f->procs[proc].ran;
    dd_procedure p;
    const dd_status status = dd_examine_procedure(t->profile, proc, metric, &p, t->options);
    REQUIRE(status == (metric == DD_METRIC_COUNT ? DD_BAD_ARGUMENT : ran ? DD_OK : DD_NOT_FOUND));
    REQUIRE(p.proc == (status == DD_OK ? proc : 0));
    if (status == DD_OK) {
        require_procedure(f, &p, metric);
    }
    dd_procedure_free(&p);
    REQUIRE(p.proc == 0 && p.callers == NULL);
}
