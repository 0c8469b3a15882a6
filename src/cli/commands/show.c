#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/candidates.h"
#include "formats/findings.h"
#include "io/companion.h"

enum {
    LONGEST_TEXT = 400,
    WIDEST_PLACE = 36 /* A longer one shifts the rest of its own row, and no other. */
};

/* By a point's type. */
static const char *const point_types[] = {"after", "entry"};

typedef struct {
    const dd_procedure *procedure;
    dd_metric metric;
    size_t limit; /* Of the rows of each table. */
    dd_caveats caveats;
    bool lacks_procrep;
    bool files_are_callers; /* The call sites' files are only those of their procedures. */
} report;

typedef struct {
    char text[LONGEST_TEXT + sizeof "...:18446744073709551615*"];
} clipped;

/* A string may stand in many rows, so an absurdly long one is cut. */
static clipped clip(dd_bytes bytes)
{
    clipped result;
    const dd_bytes start = {bytes.data, bytes.size < LONGEST_TEXT ? bytes.size : LONGEST_TEXT};
    if (dd_escape(start, result.text, LONGEST_TEXT) >= LONGEST_TEXT) {
        memcpy(result.text + strlen(result.text), "...", sizeof "...");
    }
    return result;
}

static clipped place_of(dd_bytes file, uint64_t line)
{
    clipped place = clip(file);
    const size_t used = strlen(place.text);
    snprintf(place.text + used, sizeof place.text - used, ":%" PRIu64 "%s", line,
             is_source(file) ? "" : "*");
    return place;
}

static clipped place_of_site(const dd_site_calls *site)
{
    return place_of(site->file, site->line);
}

static clipped place_of_point(const dd_located_point *point)
{
    return point->line != 0 ? place_of(point->file, point->line) : (clipped){"-"};
}

static int widened(int width, const char *text)
{
    const size_t length = strlen(text);
    return length > (size_t)width && length <= WIDEST_PLACE ? (int)length : width;
}

static void print_cost(int width, uint64_t cost, uint64_t whole)
{
    print("  %*s %5.1f%%", width, grouped(cost).text, 100 * share(cost, whole));
}

static void print_costs(const dd_procedure *p)
{
    const dd_tally *t = &p->tally;
    const bool is_bounded = memcmp(&t->total, &t->total_at_most, sizeof t->total) != 0;
    int width = 0;
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        width = widened(width, grouped(t->total_at_most.of[m]).text);
    }
    print("\n%9s  %*s  %*s", "", width + 7, "own", width + 7, "total");
    print("%*s\n", is_bounded ? width + 9 : 0, is_bounded ? "at most" : "");
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        print("%-9s", dd_metric_name(m));
        print_cost(width, t->own.of[m], p->whole.of[m]);
        print_cost(width, t->total.of[m], p->whole.of[m]);
        if (t->total_at_most.of[m] > t->total.of[m]) {
            print_cost(width, t->total_at_most.of[m], p->whole.of[m]);
        }
        print("\n");
    }
}

static void print_summary(const dd_procedure *p)
{
    print("%s  %s%s\n", p->name, place_of(p->file, p->line).text,
          p->tally.wrapped ? " (wrapped?)" : "");
    print("%s call%s in %s context%s\n", grouped(p->tally.calls).text, plural(p->tally.calls),
          grouped(p->tally.contexts).text, plural(p->tally.contexts));
    print("exits %s, fails %s, redos %s, excps %s\n", grouped(p->ports.exits).text,
          grouped(p->ports.fails).text, grouped(p->ports.redos).text, grouped(p->ports.excps).text);
}

static size_t rows_shown(const report *r, size_t count)
{
    return count < r->limit ? count : r->limit;
}

/* Returns whether a row has the mark of a lower bound. */
static bool print_sites(const report *r, const char *role, const dd_site_calls *sites, size_t all)
{
    const size_t count = rows_shown(r, all);
    if (count == 0) {
        print("\nno %ss\n", role);
        return false;
    }
    const dd_metric m = r->metric;
    const int cost_width = widened((int)strlen(dd_metric_name(m)), grouped(sites->cost.of[m]).text);
    int calls_width = (int)strlen("calls");
    int place_width = (int)strlen("call site");
    for (size_t i = 0; i < count; i++) {
        calls_width = widened(calls_width, grouped(sites[i].calls).text);
        place_width = widened(place_width, place_of_site(&sites[i]).text);
    }
    print("\n  %*s%8s  %*s  %-*s  %s\n", cost_width, dd_metric_name(m), "", calls_width, "calls",
          place_width, "call site", role);
    bool marked = false;
    for (const dd_site_calls *site = sites; site < sites + count; site++) {
        print_cost(cost_width, site->cost.of[m], r->procedure->whole.of[m]);
        print("%c  %*s  %-*s  %s%s\n", site->at_least ? '+' : ' ', calls_width,
              grouped(site->calls).text, place_width, place_of_site(site).text, site->name,
              site->wrapped ? " (wrapped?)" : "");
        marked |= site->at_least;
    }
    mention_rest(standard_output, r->limit, all);
    return marked;
}

static void print_points(const report *r)
{
    const dd_procedure *p = r->procedure;
    const size_t count = rows_shown(r, p->point_count);
    int count_width = (int)strlen("count");
    int place_width = (int)strlen("line");
    for (size_t i = 0; i < count; i++) {
        count_width = widened(count_width, grouped(p->points[i].point.count).text);
        place_width = widened(place_width, place_of_point(&p->points[i]).text);
    }
    print("\n  %*s  %-*s  coverage point\n", count_width, "count", place_width, "line");
    for (const dd_located_point *at = p->points; at < p->points + count; at++) {
        print("  %*s  %-*s  %s [%s]\n", count_width, grouped(at->point.count).text, place_width,
              place_of_point(at).text, point_types[at->point.type], clip(at->point.goal_path).text);
    }
    mention_rest(standard_output, r->limit, p->point_count);
}

static bool is_all_in_source(const dd_procedure *p)
{
    bool all = is_source(p->file);
    for (size_t i = 0; i < p->caller_count; i++) {
        all &= is_source(p->callers[i].file);
    }
    for (size_t i = 0; i < p->callee_count; i++) {
        all &= is_source(p->callees[i].file);
    }
    for (size_t i = 0; i < p->point_count; i++) {
        all &= is_source(p->points[i].file);
    }
    return all;
}

static void print_text(const report *r)
{
    const dd_procedure *p = r->procedure;
    print_summary(p);
    print_costs(p);
    bool marked = print_sites(r, "caller", p->callers, p->caller_count);
    marked |= print_sites(r, "callee", p->callees, p->callee_count);
    if (marked) {
        print("+ means at least: of a recursive call, only the callee's own cost is known.\n");
    }
    if (p->point_count > 0) {
        print_points(r);
    }
    if (!is_all_in_source(p)) {
        print("%s\n", not_source_note);
    }
    if (r->files_are_callers) {
        print("In version 8 an inlined call's line may be of another file than the one shown.\n");
    }
    if (r->lacks_procrep) {
        print("Put X.procrep beside X.data for more on source lines.\n");
    }
}

static json_t *sites_json(const dd_site_calls *sites, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const dd_site_calls *s = &sites[i];
        json_array_append_new(
            list, json_pack("{ss ss sI sb ss ss sI so sb sb}", "name", s->name, "file",
                            clip(s->file).text, "line", (json_int_t)s->line, "in_source",
                            is_source(s->file), "goal_path", clip(s->goal_path).text, "kind",
                            dd_call_kind_name(s->kind), "calls", (json_int_t)s->calls, "cost",
                            cost_json(&s->cost), "at_least", s->at_least, "wrapped", s->wrapped));
    }
    return list;
}

static json_t *points_json(const dd_procedure *p, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const dd_located_point *at = &p->points[i];
        json_array_append_new(
            list,
            json_pack("{ss ss sI ss? so? so?}", "goal_path", clip(at->point.goal_path).text, "type",
                      point_types[at->point.type], "count", (json_int_t)at->point.count, "file",
                      at->line != 0 ? clip(at->file).text : NULL, "line",
                      at->line != 0 ? json_integer((json_int_t)at->line) : NULL, "in_source",
                      at->line != 0 ? json_boolean(is_source(at->file)) : NULL));
    }
    return list;
}

static void print_json(const report *r)
{
    const dd_procedure *p = r->procedure;
    const dd_tally *t = &p->tally;
    json_t *object = must(json_pack(
        "{ss ss sI sb sI sI s{sI sI sI sI} so so so so sb so so so}", "name", p->name, "file",
        clip(p->file).text, "line", (json_int_t)p->line, "in_source", is_source(p->file),
        "contexts", (json_int_t)t->contexts, "calls", (json_int_t)t->calls, "ports", "exits",
        (json_int_t)p->ports.exits, "fails", (json_int_t)p->ports.fails, "redos",
        (json_int_t)p->ports.redos, "excps", (json_int_t)p->ports.excps, "own", cost_json(&t->own),
        "total", cost_json(&t->total), "total_at_most", cost_json(&t->total_at_most), "whole",
        cost_json(&p->whole), "wrapped", t->wrapped, "callers",
        sites_json(p->callers, rows_shown(r, p->caller_count)), "callees",
        sites_json(p->callees, rows_shown(r, p->callee_count)), "points",
        points_json(p, rows_shown(r, p->point_count))));
    add_caveats_json(object, &r->caveats);
    print_json_line(standard_output, object);
}

static void explain_refusal(const input *procrep, dd_status status, const dd_findings *findings)
{
    const dd_findings found = findings_for(procrep, findings);
    const char *reason = dd_status_text(status);
    for (size_t i = found.count; i-- > 0;) {
        reason = found.items[i].severity == DD_ERROR ? found.items[i].message : reason;
    }
    complain("%s: no lines are taken from this file: %s", shown(procrep->name), reason);
}

/* Returns whether it could. The figures do not depend on the procrep, so they are shown anyway. */
static bool add_lines(const arguments *args, const char *path, const dd_profile *profile,
                      dd_procedure *procedure)
{
    input procrep;
    if (!read_found_input(args, path, &procrep)) {
        return false;
    }
    dd_findings findings = {0};
    const dd_status status =
        is_damaged(&procrep)
            ? DD_INVALID
            : dd_add_source_lines(procrep.bytes, profile, procedure, &findings, &args->library);
    if (status != DD_OK) {
        explain_refusal(&procrep, status, &findings);
    }
    dd_findings_free(&findings);
    free_input(&procrep);
    return status == DD_OK;
}

static void print_procedure(const arguments *args, const input *in, const dd_profile *profile,
                            dd_metric metric, size_t limit, dd_procedure *procedure)
{
    const bool sites_lack_files = dd_profile_header(profile)->version < DD_FORMAT_WITH_SITE_FILES;
    const bool wants_procrep = sites_lack_files || procedure->point_count > 0;
    char *path = procrep_beside(in->name);
    const bool has_procrep = path != NULL && access(path, F_OK) == 0;
    const bool has_lines =
        wants_procrep && has_procrep && add_lines(args, path, profile, procedure);
    report r = {.procedure = procedure,
                .metric = metric,
                .limit = limit,
                .lacks_procrep = wants_procrep && !has_procrep,
                .files_are_callers = sites_lack_files && !has_lines};
    free(path);
    dd_find_caveats(profile, &r.caveats);
    (given(args, OPT_JSON) ? print_json : print_text)(&r);
    print_caveats(given(args, OPT_JSON) ? standard_error : standard_output, &r.caveats,
                  DD_METRIC_COUNT);
    mention_if_zero(in, metric, procedure->whole.of[metric]);
}

static exit_status find_one(const arguments *args, const input *in, const dd_profile *profile,
                            size_t limit, uint32_t *proc)
{
    const char *name = args->values[OPT_SHOWN_PROCEDURE];
    dd_candidates found;
    exit_status result =
        exit_for(dd_find_procedures(profile, name, &found, &args->library), in->name);
    if (result == EXIT_FINE && found.naming == DD_NAMES_ONE) {
        *proc = found.items[0].proc;
    } else if (result == EXIT_FINE) {
        result = complain_of_name(in, name, &found, limit);
        /* A repaired profile may have lost the very calls that were asked about. */
        dd_caveats caveats;
        dd_find_caveats(profile, &caveats);
        if (caveats.calls_lost) {
            print_caveats(standard_error, &caveats, DD_METRIC_COUNT);
        }
    }
    dd_candidates_free(&found);
    return result;
}

static exit_status show_file(const arguments *args, const input *in)
{
    dd_metric metric = DD_COST_CALL_SEQS;
    uint64_t rows = 0;
    if (!metric_option(args, &metric) ||
        !number_option(args, OPT_SHOWN_ROWS, 0, UINT32_MAX, &rows)) {
        return EXIT_NO_ANSWER;
    }
    const size_t limit = rows > 0 ? (size_t)rows : SIZE_MAX;
    dd_profile *profile = NULL;
    dd_procedure procedure = {0};
    uint32_t proc = 0;
    exit_status result = load_profile(args, in, &profile);
    result = result == EXIT_FINE ? find_one(args, in, profile, limit, &proc) : result;
    if (result == EXIT_FINE) {
        result = exit_for(dd_examine_procedure(profile, proc, metric, &procedure, &args->library),
                          in->name);
    }
    if (result == EXIT_FINE) {
        print_procedure(args, in, profile, metric, limit, &procedure);
    }
    dd_procedure_free(&procedure);
    dd_profile_free(profile);
    return result;
}

static exit_status show(const arguments *args)
{
    return for_each_input(args, show_file);
}

const command show_command = {
    .name = "show",
    .run = show,
    .operands = "--proc NAME FILE",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(SHOWN_PROCEDURE) | OPT(BY) | OPT(SHOWN_ROWS) | OPT(JSON) | OPT(ALLOW),
    .required = OPT(SHOWN_PROCEDURE),
    .summary = "Show one procedure: its costs, callers, callees and coverage, by line.",
    .example = "deepdata show --proc sqrt Deep.data",
};
