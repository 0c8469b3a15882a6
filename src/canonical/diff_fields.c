/* Says in which fields two PSs with one label differ. */
#include "canonical/diff.h"
#include "data/label.h"

enum {
    MOST_FIELDS = 4,
    LEAD_IN = 20 /* The bytes of a long string that are shown before its first difference. */
};

typedef struct {
    dd_output *out; /* NULL if the differences are only counted. */
    const dd_label *label;
    const char *part; /* The kind of part whose fields are in hand; NULL for the PS's own. */
    uint32_t index;
    size_t count;
} account;

/* Counts a difference. Returns true if it has started a line, which the caller must finish. */
static bool start_line(account *a, const char *field)
{
    if (a->count++ >= MOST_FIELDS || a->out == NULL) {
        return false;
    }
    dd_append_text(a->out, "changed: %s: ", dd_label_excerpt(a->label).text);
    if (a->part != NULL) {
        dd_append_text(a->out, "%s %" PRIu32 ": ", a->part, a->index);
    }
    dd_append_text(a->out, "%s ", field);
    return true;
}

static void diff_numbers(account *a, const char *field, uint64_t x, uint64_t y)
{
    if (x != y && start_line(a, field)) {
        dd_append_text(a->out, "%" PRIu64 " -> %" PRIu64 "\n", x, y);
    }
}

void dd_append_strings(dd_output *out, dd_bytes x, dd_bytes y)
{
    size_t skipped = 0;
    if (strcmp(dd_excerpt_of(x).text, dd_excerpt_of(y).text) == 0) {
        while (skipped < dd_min(x.size, y.size) && x.data[skipped] == y.data[skipped]) {
            skipped++;
        }
        skipped -= dd_min(skipped, LEAD_IN);
    }
    const char *dots = skipped > 0 ? "..." : "";
    dd_append_text(out, "\"%s%s\" -> \"%s%s\"\n", dots, dd_excerpt_of(dd_after(x, skipped)).text,
                   dots, dd_excerpt_of(dd_after(y, skipped)).text);
}

static void diff_strings(account *a, const char *field, dd_bytes x, dd_bytes y)
{
    if (!dd_same_bytes(x, y) && start_line(a, field)) {
        dd_append_strings(a->out, x, y);
    }
}

static void diff_callees(account *a, const dd_label *x, const dd_label *y)
{
    if (dd_compare_labels(x, y) != 0 && start_line(a, "callee")) {
        const dd_excerpt from = dd_label_excerpt(x);
        const dd_excerpt to = dd_label_excerpt(y);
        dd_append_text(a->out, "%s -> %s\n", from.text,
                       strcmp(from.text, to.text) != 0 ? to.text : "another that is shown alike");
    }
}

static void diff_css(account *a, dd_compared_ps p, dd_compared_ps q, bool with_callees)
{
    const dd_css *x = dd_css_of(p.profile, p.ps, a->index);
    const dd_css *y = dd_css_of(q.profile, q.ps, a->index);
    if (x->kind != y->kind && start_line(a, "kind")) {
        dd_append_text(a->out, "%s -> %s\n", dd_call_kind_name(x->kind),
                       dd_call_kind_name(y->kind));
    }
    if (x->kind == DD_NORMAL && y->kind == DD_NORMAL) {
        if (with_callees) {
            diff_callees(a, &p.profile->ps[x->callee].label, &q.profile->ps[y->callee].label);
        }
        diff_strings(a, "type substitution", x->type_subst, y->type_subst);
    }
    /* A call site that moves to another file along with its procedure is no further change. */
    dd_css from = dd_spelled_out(p.ps, x);
    const dd_css to = dd_spelled_out(q.ps, y);
    if (dd_same_bytes(from.file, p.ps->file) && dd_same_bytes(to.file, q.ps->file)) {
        from.file = to.file;
    }
#define DIFF(member, NAME, type, since, words) diff_##type##s(a, words, from.member, to.member);
    DD_CSS_FIELDS(DIFF)
#undef DIFF
}

static void diff_point(account *a, dd_compared_ps p, dd_compared_ps q)
{
    const dd_point *x = &p.profile->points[p.ps->points.first + a->index];
    const dd_point *y = &q.profile->points[q.ps->points.first + a->index];
    diff_strings(a, "goal path", x->goal_path, y->goal_path);
    diff_numbers(a, "type", x->type, y->type);
    diff_numbers(a, "count", x->count, y->count);
}

/* In lists of different lengths, the items at one index need not have to do with each other. */
static uint32_t comparable(dd_run x, dd_run y)
{
    return x.count == y.count ? x.count : 0;
}

bool dd_diff_fields(dd_output *out, dd_compared_ps p, dd_compared_ps q, bool with_callees)
{
    account a = {.out = out, .label = &p.ps->label};
    diff_strings(&a, "file", p.ps->file, q.ps->file);
    diff_numbers(&a, "line", p.ps->line, q.ps->line);
    diff_numbers(&a, "interface flag", p.ps->in_interface, q.ps->in_interface);
    diff_numbers(&a, "call sites", p.ps->csss.count, q.ps->csss.count);
    diff_numbers(&a, "coverage points", p.ps->points.count, q.ps->points.count);
    a.part = "call site";
    for (a.index = 0; a.index < comparable(p.ps->csss, q.ps->csss); a.index++) {
        diff_css(&a, p, q, with_callees);
    }
    a.part = "coverage point";
    for (a.index = 0; a.index < comparable(p.ps->points, q.ps->points); a.index++) {
        diff_point(&a, p, q);
    }
    if (a.count > MOST_FIELDS && out != NULL) {
        dd_append_text(out, "changed: %s: and %zu more field%s\n", dd_label_excerpt(a.label).text,
                       a.count - MOST_FIELDS, dd_plural(a.count - MOST_FIELDS));
    }
    return a.count > 0;
}
