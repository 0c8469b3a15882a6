/* Every difference is listed first, and the lists are cut to length afterwards. Only the showing of
 * a name or a string is left to the library, since the target `names` judges that. */
#include "account.h"

#include <inttypes.h>
#include <stdio.h>

#include "data/label.h"

enum {
    MOST_ITEMS = 8,
    MOST_FIELDS = 4,
    MOST_CALLERS = 6,
    CONTEXTS = COUNTERS,
    SUMS
};

static const char *const sum_names[SUMS] = {"exits",     "fails",  "redos", "excps",   "quanta",
                                            "call_seqs", "allocs", "words", "contexts"};

static dd_excerpt name_of(const ref_ps *ps)
{
    const ref_label *l = &ps->label;
    return dd_label_excerpt(&(dd_label){.kind = l->kind,
                                        .type_name = bytes_in(l->type_name),
                                        .module = bytes_in(l->module),
                                        .def_module = bytes_in(l->def_module),
                                        .name = bytes_in(l->name),
                                        .arity = l->arity,
                                        .mode = l->mode});
}

static int compare_labels(ref_profile *p, const ref_ps *x, const ref_ps *y)
{
    return ref_compare_lists(ref_label_key(p, &x->label), ref_label_key(p, &y->label));
}

/* The differences in the header, or in one PS. */
typedef struct {
    buffer *out;
    size_t count, most;
    char subject[160];
    char part[40];
} fields;

static void differ(fields *f, const char *field, const char *x, const char *y)
{
    if (f->count++ < f->most) {
        say(f->out, "%s: %s%s %s -> %s\n", f->subject, f->part, field, x, y);
    }
}

static void compare_numbers(fields *f, const char *field, uint64_t x, uint64_t y)
{
    if (x != y) {
        char shown[2][24];
        snprintf(shown[0], sizeof shown[0], "%" PRIu64, x);
        snprintf(shown[1], sizeof shown[1], "%" PRIu64, y);
        differ(f, field, shown[0], shown[1]);
    }
}

/* Strings whose starts look alike are shown from 20 bytes before they differ. */
static void compare_strings(fields *f, const char *field, ref_string first, ref_string second)
{
    const dd_bytes s[2] = {bytes_in(first), bytes_in(second)};
    if (dd_same_bytes(s[0], s[1])) {
        return;
    }
    size_t common = dd_min(s[0].size, s[1].size);
    while (memcmp(s[0].data, s[1].data, common) != 0) {
        common--;
    }
    const bool cut = common > 20 && !strcmp(dd_excerpt_of(s[0]).text, dd_excerpt_of(s[1]).text);
    char shown[2][sizeof(dd_excerpt) + 8];
    for (size_t i = 0; i < 2; i++) {
        snprintf(shown[i], sizeof shown[i], "\"%s%s\"", cut ? "..." : "",
                 dd_excerpt_of(dd_after(s[i], cut ? common - 20 : 0)).text);
    }
    differ(f, field, shown[0], shown[1]);
}

static void compare_headers(buffer *out, const ref_profile *a, const ref_profile *b)
{
    fields f = {.out = out, .most = SIZE_MAX, .subject = "header"};
    compare_numbers(&f, "version", a->version, b->version);
    compare_strings(&f, "program", a->program, b->program);
    if (a->flags != b->flags) {
        say(out, "header: flags 0x%" PRIx64 " -> 0x%" PRIx64 "\n", a->flags, b->flags);
    }
    compare_numbers(&f, "ticks_per_second", a->ticks_per_second, b->ticks_per_second);
    compare_numbers(&f, "instrument_quanta", a->instrument_quanta, b->instrument_quanta);
    compare_numbers(&f, "user_quanta", a->user_quanta, b->user_quanta);
    compare_numbers(&f, "call_seqs", a->call_seqs, b->call_seqs);
    compare_numbers(&f, "call site statics", a->css_count, b->css_count);
    compare_numbers(&f, "call site dynamics", a->csd_count, b->csd_count);
    compare_numbers(&f, "proc statics", a->ps_count, b->ps_count);
    compare_numbers(&f, "proc dynamics", a->pd_count, b->pd_count);
}

typedef struct {
    ref_whole *whole;
    const ref_ps *ps;
    size_t side; /* 0 for the first profile, and 1 for the second. */
    ref_numbers label, key;
} procedure;

static void compare_sites(fields *f, procedure a, procedure b, size_t slot, bool with_callees)
{
    static const char *const kinds[] = {"normal", "special", "higher-order", "method", "callback"};
    const ref_css *x = &a.whole->p.csss[a.ps->csss.items[slot] - 1];
    const ref_css *y = &b.whole->p.csss[b.ps->csss.items[slot] - 1];
    snprintf(f->part, sizeof f->part, "call site %zu: ", slot);
    if (x->kind != y->kind) {
        differ(f, "kind", kinds[x->kind], kinds[y->kind]);
    } else if (x->kind == CALL_NORMAL) {
        const ref_ps *from = &a.whole->p.pss[x->callee - 1];
        const ref_ps *to = &b.whole->p.pss[y->callee - 1];
        if (with_callees && compare_labels(&a.whole->p, from, to) != 0) {
            const dd_excerpt names[] = {name_of(from), name_of(to)};
            const bool alike = strcmp(names[0].text, names[1].text) == 0;
            differ(f, "callee", names[0].text,
                   alike ? "another that is shown alike" : names[1].text);
        }
        compare_strings(f, "type substitution", a.whole->css[x->id].type_subst,
                        b.whole->css[y->id].type_subst);
    }
    if (!ref_same_string(ref_file_of(a.whole, a.ps, x), a.whole->ps[a.ps->id].file) ||
        !ref_same_string(ref_file_of(b.whole, b.ps, y), b.whole->ps[b.ps->id].file)) {
        compare_strings(f, "file", ref_file_of(a.whole, a.ps, x), ref_file_of(b.whole, b.ps, y));
    }
    compare_numbers(f, "line", a.whole->css[x->id].line, b.whole->css[y->id].line);
    compare_strings(f, "goal path", x->goal_path, y->goal_path);
}

static bool compare_procedures(buffer *out, procedure a, procedure b, bool with_callees)
{
    const ref_ps *x = a.ps;
    const ref_ps *y = b.ps;
    fields f = {.out = out, .most = MOST_FIELDS};
    snprintf(f.subject, sizeof f.subject, "changed: %s", name_of(x).text);
    compare_strings(&f, "file", a.whole->ps[x->id].file, b.whole->ps[y->id].file);
    compare_numbers(&f, "line", a.whole->ps[x->id].line, b.whole->ps[y->id].line);
    compare_numbers(&f, "interface flag", x->in_interface, y->in_interface);
    compare_numbers(&f, "call sites", x->csss.count, y->csss.count);
    compare_numbers(&f, "coverage points", x->point_count, y->point_count);
    for (size_t i = 0; x->csss.count == y->csss.count && i < x->csss.count; i++) {
        compare_sites(&f, a, b, i, with_callees);
    }
    for (size_t i = 0; x->point_count == y->point_count && i < x->point_count; i++) {
        snprintf(f.part, sizeof f.part, "coverage point %zu: ", i);
        compare_strings(&f, "goal path", x->points[i].goal_path, y->points[i].goal_path);
        compare_numbers(&f, "type", x->points[i].type, y->points[i].type);
        compare_numbers(&f, "count", x->points[i].count, y->points[i].count);
    }
    if (f.count > f.most) {
        say(out, "%s: and %zu more %s\n", f.subject, f.count - f.most,
            f.count - f.most == 1 ? "field" : "fields");
    }
    return f.count > 0;
}

static uint64_t true_count(const ref_csd *csd, size_t i)
{
    const uint64_t *c = csd->counters;
    const int64_t calls = (int64_t)(c[EXITS] + c[FAILS] + c[EXCPS]) - (int64_t)c[REDOS];
    const bool wrapped = i == CALL_SEQS && calls > 0 && (uint64_t)calls % TWO_TO_THE_32 == c[i];
    return wrapped ? (uint64_t)calls : c[i];
}

/* The procedures of both profiles that have one label. */
typedef struct {
    const procedure *first;
    size_t count[2];
    uint64_t sums[2][SUMS];
    uint64_t change; /* The largest in any sum. */
} group;

static void add_to_group(group *g, const procedure *proc)
{
    const ref_profile *p = &proc->whole->p;
    uint64_t *sums = g->sums[proc->side];
    g->count[proc->side]++;
    for (size_t i = 0; i < p->pd_count; i++) {
        sums[CONTEXTS] += p->pds[i].ps == proc->ps->id;
    }
    for (const ref_csd *csd = p->csds; csd < p->csds + p->csd_count; csd++) {
        for (size_t i = 0; p->pds[csd->callee - 1].ps == proc->ps->id && i < COUNTERS; i++) {
            sums[i] += true_count(csd, i);
        }
    }
    g->change = 0;
    for (size_t i = 0; i < SUMS; i++) {
        const uint64_t x = g->sums[0][i];
        const uint64_t y = g->sums[1][i];
        const uint64_t change = x > y ? x - y : y - x;
        g->change = change > g->change ? change : g->change;
    }
}

static int by_label_side_and_rank(const void *first, const void *second)
{
    const procedure *a = first;
    const procedure *b = second;
    const int order = ref_compare_lists(a->label, b->label);
    return order != 0           ? order
           : a->side != b->side ? (int)a->side - (int)b->side
                                : ref_compare_lists(a->key, b->key);
}

static size_t group_by_label(ref_whole *first, ref_whole *second, group *groups)
{
    ref_profile *a = &first->p;
    const size_t total = a->ps_count + second->p.ps_count;
    procedure *all = reference_allocate(a, total, sizeof *all);
    for (size_t i = 0; i < total; i++) {
        const size_t side = i >= a->ps_count;
        ref_whole *whole = side ? second : first;
        const ref_ps *ps = &whole->p.pss[i - side * a->ps_count];
        all[i] = (procedure){whole, ps, side, ref_label_key(a, &ps->label), ref_ps_key(whole, ps)};
    }
    qsort(all, total, sizeof *all, by_label_side_and_rank);
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        if (i == 0 || ref_compare_lists(all[i - 1].label, all[i].label) != 0) {
            groups[count++].first = &all[i];
        }
        add_to_group(&groups[count - 1], &all[i]);
    }
    return count;
}

static void say_rest(buffer *out, const char *heading, size_t items, const char *ending)
{
    if (items > MOST_ITEMS) {
        say(out, "%s: and %zu more%s\n", heading, items - MOST_ITEMS, ending);
    }
}

static void list_surplus(buffer *out, const char *heading, const group *groups, size_t count,
                         size_t side)
{
    size_t items = 0;
    for (const group *g = groups; g < groups + count; g++) {
        if (g->count[side] > g->count[1 - side] && ++items <= MOST_ITEMS) {
            say(out, "%s: %s\n", heading, name_of(g->first->ps).text);
        }
    }
    say_rest(out, heading, items, "");
}

static void list_changed(buffer *out, const group *groups, size_t count)
{
    size_t items = 0;
    buffer unshown = {0};
    for (const group *g = groups; g < groups + count; g++) {
        for (size_t i = 0; g->count[0] == g->count[1] && i < g->count[0]; i++) {
            items += compare_procedures(items < MOST_ITEMS ? out : &unshown, g->first[i],
                                        g->first[g->count[0] + i], g->count[0] == 1);
        }
    }
    say_rest(out, "changed", items, "");
    free(unshown.data);
}

static void say_sums(buffer *out, const group *g)
{
    say(out, "counters: %s", name_of(g->first->ps).text);
    for (size_t i = 0, shown = 0; i < SUMS; i++) {
        if (g->sums[0][i] != g->sums[1][i]) {
            say(out, "%c %s %" PRIu64 " -> %" PRIu64, shown++ ? ',' : ':', sum_names[i],
                g->sums[0][i], g->sums[1][i]);
        }
    }
    say(out, "\n");
}

static void list_counters(buffer *out, group *groups, size_t count)
{
    for (size_t items = 0;; items++) {
        group *largest = groups;
        for (group *g = groups; g < groups + count; g++) {
            largest = g->change > largest->change ? g : largest;
        }
        if (largest->change == 0) {
            say_rest(out, "counters", items, ", with smaller changes");
            return;
        }
        if (items < MOST_ITEMS) {
            say_sums(out, largest);
        }
        largest->change = 0;
    }
}

/* Two graphs that are alike so far have met their PDs in the same order. */
typedef struct {
    buffer *out;
    ref_profile *p[2];
    uint64_t *met[2]; /* By PD: how many were met up to it, or 0. */
    uint64_t met_count;
    uint64_t *path;
} walk;

static const ref_ps *ps_of(const ref_profile *p, uint64_t pd)
{
    return &p->pss[p->pds[pd - 1].ps - 1];
}

static void say_place(const walk *w, size_t depth)
{
    say(w->out, "the graphs first part in this calling context:\n");
    if (depth > MOST_CALLERS) {
        say(w->out, "  (%zu outer %s)\n", depth - MOST_CALLERS,
            depth - MOST_CALLERS == 1 ? "caller" : "callers");
    }
    for (size_t i = 0; i < depth; i++) {
        if (depth - i <= MOST_CALLERS) {
            say(w->out, "  %s\n", name_of(ps_of(w->p[0], w->path[i])).text);
        }
    }
    say(w->out, "  where ");
}

static const ref_csd *call_at(const ref_profile *p, const ref_pd *pd, size_t slot, size_t i)
{
    const bool exists = slot < pd->slot_count && i < pd->slots[slot].csds.count;
    return exists ? &p->csds[pd->slots[slot].csds.items[i] - 1] : NULL;
}

static bool calls_differ(const walk *w, size_t depth, size_t slot, const ref_csd *x,
                         const ref_csd *y)
{
    const ref_ps *from = x ? ps_of(w->p[0], x->callee) : NULL;
    const ref_ps *to = y ? ps_of(w->p[1], y->callee) : NULL;
    const int order = !x ? 1 : !y ? -1 : compare_labels(w->p[0], from, to);
    if (order != 0) {
        say_place(w, depth);
        say(w->out, "only the %s has a call from slot %zu to %s\n", order < 0 ? "first" : "second",
            slot, name_of(order < 0 ? from : to).text);
        return true;
    }
    for (size_t i = 0; i < COUNTERS; i++) {
        if (x->counters[i] != y->counters[i]) {
            say_place(w, depth);
            say(w->out, "the call from slot %zu to %s has %s %" PRIu64 " -> %" PRIu64 "\n", slot,
                name_of(from).text, sum_names[i], true_count(x, i), true_count(y, i));
            return true;
        }
    }
    if (w->met[0][x->callee] != w->met[1][y->callee]) {
        say_place(w, depth);
        say(w->out, "the call from slot %zu to %s leads to another of its contexts\n", slot,
            name_of(from).text);
        return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): the inputs are small. */
static bool contexts_differ(walk *w, size_t depth, uint64_t first, uint64_t second)
{
    const ref_pd *a = &w->p[0]->pds[first - 1];
    const ref_pd *b = &w->p[1]->pds[second - 1];
    w->met[0][first] = w->met[1][second] = ++w->met_count;
    w->path[depth++] = first;
    const ref_numbers counts[] = {a->coverage_counts, b->coverage_counts};
    for (size_t i = 0; counts[0].count == counts[1].count && i < counts[0].count; i++) {
        if (counts[0].items[i] != counts[1].items[i]) {
            say_place(w, depth);
            say(w->out, "coverage count %zu is %" PRIu64 " -> %" PRIu64 "\n", i, counts[0].items[i],
                counts[1].items[i]);
            return true;
        }
    }
    for (size_t slot = 0; slot < dd_max(a->slot_count, b->slot_count); slot++) {
        for (size_t i = 0;; i++) {
            const ref_csd *x = call_at(w->p[0], a, slot, i);
            const ref_csd *y = call_at(w->p[1], b, slot, i);
            if (!x && !y) {
                break;
            }
            if (calls_differ(w, depth, slot, x, y) ||
                (w->met[0][x->callee] == 0 && contexts_differ(w, depth, x->callee, y->callee))) {
                return true;
            }
        }
    }
    return false;
}

buffer expected_account(ref_whole *first, ref_whole *second)
{
    ref_profile *a = &first->p;
    ref_profile *b = &second->p;
    buffer out = {0};
    compare_headers(&out, a, b);
    group *groups = reference_allocate(a, a->ps_count + b->ps_count, sizeof *groups);
    const size_t count = group_by_label(first, second, groups);
    list_surplus(&out, "removed", groups, count, 0);
    list_surplus(&out, "added", groups, count, 1);
    list_changed(&out, groups, count);
    list_counters(&out, groups, count);
    walk w = {.out = &out,
              .p = {a, b},
              .met = {reference_allocate(a, a->pd_count + 1, sizeof(uint64_t)),
                      reference_allocate(b, b->pd_count + 1, sizeof(uint64_t))},
              .path = reference_allocate(a, a->pd_count, sizeof(uint64_t))};
    contexts_differ(&w, 0, a->root, b->root);
    if (out.size == 0) {
        say(&out, "they differ in which of several procedures with one label is meant\n");
    }
    return out;
}
