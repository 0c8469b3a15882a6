/* The numbers in a made-up name move with unrelated edits, so such a procedure is known by its
 * place among those that are paired already. A lambda's landmark is the nearest of them above it in
 * its file, and a copy's is one that calls it. Pairs become landmarks for the next round.
 *
 * A round groups the unpaired by family, landmark and some further traits. If a group has as many
 * members in both builds, they pair in order. Say main calls total__ho2 and total__ho3, and after
 * an edit total__ho3 and total__ho4, while prologue calls total__ho1. Then main's group pairs 2
 * with 3 and 3 with 4, and total__ho1 is left over. */
#include "base/hash.h"
#include "base/sort.h"
#include "data/label.h"
#include "report/kin.h"

enum {
    /* A round goes one call deeper into copies that call copies. The limit keeps an absurd chain
     * from taking quadratic time; what lies deeper is left unpaired. */
    MOST_ROUNDS = 100
};

typedef enum {
    BY_LABEL, /* For those whose label means the same in both builds. */
    BY_STEPS, /* For the copies of which a procedure has one. */
    BY_BODY,  /* The same landmark, and the same calls. */
    BY_PLACE, /* For those that were edited: other calls, but the very same place. */
} rule;

typedef struct {
    uint32_t above;          /* For a lambda, the `pair` of the procedure above it, or 0. */
    const dd_kin_call *call; /* Its first call from a paired procedure, or NULL. */
    bool is_called;
    uint64_t group;
    uint64_t rank[2]; /* The order in its group. */
    uint64_t line;
} standing;

typedef struct {
    dd_task *task;
    dd_kin *kin;
    standing *standings;
    uint32_t *waiting; /* Those that the round may pair. */
    uint32_t pairs;
} pairer;

static int compare_lines(const void *context, uint32_t a, uint32_t b)
{
    const dd_kin *kin = context;
    const dd_relative *x = &kin->all[a];
    const dd_relative *y = &kin->all[b];
    int order = dd_compare_numbers(dd_build_of(kin, a), dd_build_of(kin, b));
    order = order != 0 ? order : dd_compare_bytes(x->ps->file, y->ps->file);
    order = order != 0 ? order : dd_compare_numbers(x->ps->line, y->ps->line);
    order = order != 0 ? order : dd_compare_numbers(x->origin.lambda, y->origin.lambda);
    order = order != 0 ? order : dd_compare_numbers(x->origin.line, y->origin.line);
    order = order != 0 ? order : dd_compare_numbers(x->origin.nth, y->origin.nth);
    return order != 0 ? order : dd_compare_numbers(x->family, y->family);
}

static void find_landmarks(const pairer *p, const uint32_t *by_line)
{
    const dd_kin *kin = p->kin;
    for (uint32_t i = 0, above = 0; i < kin->count; i++) {
        const dd_relative *r = &kin->all[by_line[i]];
        if (i > 0 && (i == kin->first_after ||
                      !dd_same_bytes(r->ps->file, kin->all[by_line[i - 1]].ps->file))) {
            above = 0;
        }
        p->standings[by_line[i]] =
            (standing){.above = r->origin.lambda != DD_NO_LAMBDA ? above : 0};
        above = r->pair != 0 && !r->origin.is_copy ? r->pair : above;
    }
    for (uint32_t i = 0; i < kin->call_count; i++) {
        const dd_kin_call *call = &kin->calls[i];
        standing *s = &p->standings[call->callee];
        const uint32_t pair = kin->all[call->caller].pair;
        s->is_called = true;
        if (pair != 0 && (s->call == NULL || pair < kin->all[s->call->caller].pair)) {
            s->call = call;
        }
    }
}

/* A lambda's arity counts the variables that it captures, which an edit can change. */
static uint64_t hash_of_steps(const dd_relative *r)
{
    const dd_label *label = &r->ps->label;
    uint64_t hash = dd_hash_bytes(r->origin.steps, label->def_module);
    hash = dd_hash_number(hash, label->kind);
    return r->origin.lambda != DD_NO_LAMBDA
               ? hash
               : dd_hash_number(dd_hash_number(hash, label->arity), label->mode);
}

/* Returns false for one that must wait until a caller is paired. */
static bool place_by_landmark(const pairer *p, rule by, const dd_relative *r, standing *s)
{
    const dd_kin_call *call = r->origin.is_copy ? s->call : NULL;
    s->group = dd_hash_number(hash_of_steps(r), by == BY_BODY ? r->body : 0);
    if (call == NULL) {
        s->group = dd_hash_number(s->group, s->above);
        s->rank[0] = s->line = r->origin.line;
        s->rank[1] = r->origin.nth;
        return r->origin.lambda != DD_NO_LAMBDA ? !r->origin.is_copy || !s->is_called
                                                : by == BY_BODY && !s->is_called;
    }
    s->group = dd_hash_number(~s->group, p->kin->all[call->caller].pair);
    if (by == BY_PLACE) {
        s->group = dd_hash_number(dd_hash_number(s->group, call->nth), call->alike);
    }
    s->rank[0] = call->slot;
    s->line = call->line;
    return true;
}

/* Gives a procedure its group and rank, and returns whether the rule is for it. A placeholder's
 * number means nothing in another profile. */
static bool place(const pairer *p, rule by, uint32_t index)
{
    const dd_relative *r = &p->kin->all[index];
    standing *s = &p->standings[index];
    const bool is_made_up = dd_is_made_up(&r->origin);
    if (r->pair != 0 || dd_is_placeholder(&r->ps->label)) {
        return false;
    }
    s->group = s->rank[0] = s->rank[1] = s->line = 0;
    if (by == BY_LABEL) {
        s->rank[0] = r->ps->line;
        s->rank[1] = index;
        if (is_made_up && p->kin->same_build) {
            s->group = dd_hash_bytes(hash_of_steps(r), r->ps->label.name);
            s->group = dd_hash_number(dd_hash_number(s->group, r->body), r->ps->label.mode);
        }
        return !is_made_up || p->kin->same_build;
    }
    if (by == BY_STEPS) {
        s->group = hash_of_steps(r);
        return r->origin.is_copy && !r->origin.is_for_closure && r->origin.lambda == DD_NO_LAMBDA;
    }
    return is_made_up && place_by_landmark(p, by, r, s);
}

static int compare_groups(const pairer *p, uint32_t a, uint32_t b)
{
    const int order = dd_compare_numbers(p->kin->all[a].family, p->kin->all[b].family);
    return order != 0 ? order : dd_compare_numbers(p->standings[a].group, p->standings[b].group);
}

static int compare_standings(const void *context, uint32_t a, uint32_t b)
{
    const pairer *p = context;
    const standing *s = p->standings;
    int order = compare_groups(p, a, b);
    order = order != 0 ? order : dd_compare_numbers(dd_build_of(p->kin, a), dd_build_of(p->kin, b));
    order = order != 0 ? order : dd_compare_numbers(s[a].rank[0], s[b].rank[0]);
    return order != 0 ? order : dd_compare_numbers(s[a].rank[1], s[b].rank[1]);
}

/* How many of the distances between neighbours are the same in two runs of `count`. */
static size_t count_kept_gaps(const pairer *p, const uint32_t *a, const uint32_t *b, size_t count)
{
    const standing *s = p->standings;
    size_t kept = 0;
    for (size_t i = 1; i < count; i++) {
        kept += s[a[i]].line - s[a[i - 1]].line == s[b[i]].line - s[b[i - 1]].line;
    }
    return kept;
}

/* Order misleads where one member went and another came. The lines 10, 14, 20 and 14, 20, 30 show
 * that: they agree better when one list is moved along. */
static bool order_is_sure(const pairer *p, const uint32_t *before, const uint32_t *after,
                          size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (compare_standings(p, before[i - 1], before[i]) == 0 ||
            compare_standings(p, after[i - 1], after[i]) == 0) {
            return false;
        }
    }
    const size_t kept = count_kept_gaps(p, before, after, count);
    return kept >= count_kept_gaps(p, before + 1, after, count - 1) &&
           kept >= count_kept_gaps(p, before, after + 1, count - 1);
}

/* With no calls to go by, the lines must all have moved alike. If no body differs, then BY_BODY
 * doubted these pairs, and that stands. */
static bool is_edit_in_place(const pairer *p, const uint32_t *before, const uint32_t *after,
                             size_t count)
{
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        differs |= p->kin->all[before[i]].body != p->kin->all[after[i]].body;
    }
    return differs && count_kept_gaps(p, before, after, count) == count - 1;
}

static void pair_group(pairer *p, rule by, const uint32_t *group, size_t size)
{
    dd_relative *all = p->kin->all;
    const size_t half = size / 2;
    const uint32_t *after = group + half;
    if (size % 2 != 0 || dd_build_of(p->kin, after[-1]) == dd_build_of(p->kin, after[0]) ||
        (by == BY_PLACE && !is_edit_in_place(p, group, after, half)) ||
        !order_is_sure(p, group, after, half)) {
        return;
    }
    for (size_t i = 0; i < half; i++) {
        all[group[i]].pair = all[after[i]].pair = ++p->pairs;
    }
}

/* Returns whether it made any pair. */
static bool pair_by(pairer *p, rule by)
{
    const uint32_t pairs = p->pairs;
    size_t count = 0;
    for (uint32_t i = 0; i < p->kin->count; i++) {
        p->waiting[count] = i;
        count += place(p, by, i);
        dd_tick(p->task, "pairing", 2 * (uint64_t)pairs, p->kin->count);
    }
    dd_sort(p->task, p->waiting, count, compare_standings, p);
    for (size_t start = 0, end = 1; start < count; end++) {
        if (end == count || compare_groups(p, p->waiting[start], p->waiting[end]) != 0) {
            pair_group(p, by, p->waiting + start, end - start);
            start = end;
        }
    }
    return p->pairs > pairs;
}

void dd_pair_kin(dd_task *task, dd_kin *kin)
{
    pairer p = {.task = task,
                .kin = kin,
                .standings = dd_alloc(task, kin->count, sizeof *p.standings),
                .waiting = dd_alloc(task, kin->count, sizeof *p.waiting)};
    pair_by(&p, BY_LABEL);
    if (kin->same_build) {
        return;
    }
    pair_by(&p, BY_STEPS);
    const uint32_t *by_line = dd_sorted_range(task, 0, kin->count, compare_lines, kin);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        find_landmarks(&p, by_line);
        if (!pair_by(&p, BY_BODY) && !pair_by(&p, BY_PLACE)) {
            break;
        }
    }
}
