/* Works through the rules with the numbers of one context at a time. */
#include "oracles/flow.h"

#include "generators/editable_file.h"

/* Number 0 is zero. Three for each group of CSDs follow, then the coverage counts, and then the
 * starts and successes of each goal. */
enum {
    CALLS_OF = 1,
    EXITS_OF,
    REDOS_OF
};

typedef struct {
    int64_t value;
    bool is_known;
} number;

typedef struct {
    char relation; /* '=', or '<' for "at most". */
    size_t first_term, end_term;
    bool is_done, at_most;
    int64_t sides[2];
} rule;

/* A context, or all those of a procedure. */
typedef struct {
    const body *body;
    const record *record; /* A PD or a PS. */
    number *numbers;
    rule *rules;
    size_t *terms, *waiting; /* A term is twice the index of a number, plus its side. */
    size_t first_point, first_goal, rule_count, term_count;
} unit;

static size_t starts(const unit *u, const goal *g)
{
    return u->first_goal + 2 * (size_t)(g - u->body->goals);
}

static size_t successes(const unit *u, const goal *g)
{
    return starts(u, g) + 1;
}

static void add_term(unit *u, size_t side, size_t index)
{
    u->terms[u->term_count++] = 2 * index + side;
}

static void add_rule(unit *u, size_t left, char relation, size_t right)
{
    add_term(u, 0, left);
    add_term(u, 1, right);
    const size_t first = u->rule_count > 0 ? u->rules[u->rule_count - 1].end_term : 0;
    u->rules[u->rule_count++] = (rule){relation, first, .end_term = u->term_count};
}

static void add_determinism(unit *u, const goal *g, uint8_t det)
{
    if (det == 0 || det == 4) {
        add_rule(u, successes(u, g), '=', 0);
        add_rule(u, det == 4 ? starts(u, g) : 0, '=', 0);
    } else if (det % 2 == 0) {
        add_rule(u, successes(u, g), det % 8 == 6 ? '=' : '<', starts(u, g));
    } else if (det == 7) {
        add_rule(u, starts(u, g), '<', successes(u, g));
    }
}

static void add_exits(unit *u, const goal *g, bool often, size_t group)
{
    add_rule(u, successes(u, g), '=', 3 * group + EXITS_OF);
    add_rule(u, 3 * group + REDOS_OF, often ? '<' : '=', often ? 3 * group + EXITS_OF : 0);
}

static void add_arrival(unit *u, const goal *g, const goal *previous, const goal *part)
{
    const bool is_else = g->read->tag == IF_THEN_ELSE && part->end == g->end;
    const goal *failing = is_else ? g + 1 : previous;
    if (previous == NULL || (!is_else && g->read->tag != DISJUNCTION)) {
        add_rule(u, starts(u, part), '=', previous ? successes(u, previous) : starts(u, g));
    } else if ((is_else ? failing : g)->read->det % 2 == 0) {
        add_term(u, 0, successes(u, failing));
        add_rule(u, starts(u, part), '=', starts(u, failing));
    } else {
        add_rule(u, starts(u, part), '<', starts(u, failing));
        add_term(u, 1, starts(u, part));
        add_rule(u, is_else ? starts(u, failing) : 0, '<', successes(u, failing));
    }
}

static void add_success(unit *u, const goal *g)
{
    const uint8_t tag = g->read->tag;
    if (tag == SWITCH) {
        for (const goal *part = g + 1; part < g->end; part = part->end) {
            add_term(u, 0, starts(u, part));
        }
        add_rule(u, 0, g->read->flag == 1 ? '=' : '<', starts(u, g));
    }
    if (tag == NEGATION) {
        add_term(u, 0, successes(u, g + 1));
        add_rule(u, successes(u, g), '=', starts(u, g + 1));
    } else if (tag <= SCOPE) {
        for (const goal *part = g + 1; part < g->end; part = part->end) {
            const bool goes_on =
                tag == CONJUNCTION ? part->end != g->end : tag == IF_THEN_ELSE && part == g + 1;
            add_term(u, 1, goes_on ? 0 : successes(u, part));
        }
        add_rule(u, successes(u, g), '=', tag == CONJUNCTION && g->parts == 0 ? starts(u, g) : 0);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): generated goals nest only a few levels. */
static void add_goal(unit *u, const goal *g)
{
    const bool has_points = u->first_goal > u->first_point;
    if (has_points && g->points[1] != 0) {
        add_rule(u, starts(u, g), '=', u->first_point + g->points[1] - 1);
    }
    if (g->slot != 0 && g->read->tag != FOREIGN_CODE) {
        add_rule(u, starts(u, g), '=', 3 * g->slot + CALLS_OF);
        add_exits(u, g, g->read->det % 2 == 1, g->slot);
    }
    for (const goal *part = g + 1, *last = NULL; part < g->end; last = part, part = part->end) {
        if (g->read->tag != SWITCH) {
            add_arrival(u, g, last, part);
        }
        add_goal(u, part);
    }
    add_success(u, g);
    add_determinism(u, g, g->read->det);
    if (has_points && g->points[0] != 0) {
        add_rule(u, successes(u, g), '=', u->first_point + g->points[0] - 1);
    }
}

/* Uses a rule if enough is known, or `at_last` as far as it can. Returns whether it gave a number.
 */
static bool use(unit *u, rule *r, bool at_last)
{
    size_t unknowns[2] = {0};
    number *unknown = NULL;
    for (const size_t *t = u->terms + r->first_term; t < u->terms + r->end_term; t++) {
        unknowns[*t % 2] += !u->numbers[*t / 2].is_known;
        unknown = u->numbers[*t / 2].is_known ? unknown : &u->numbers[*t / 2];
    }
    const bool is_equation = r->relation == '=';
    r->is_done = at_last ? unknowns[1] == 0 || (unknowns[0] == 0 && is_equation)
                         : unknowns[0] + unknowns[1] <= is_equation;
    r->at_most = !is_equation || unknown != NULL;
    r->sides[0] = r->sides[1] = 0;
    for (size_t i = r->first_term; r->is_done && i < r->end_term; i++) {
        r->sides[(u->terms[i] + (unknowns[1] > 0)) % 2] += u->numbers[u->terms[i] / 2].value;
    }
    const bool gives = r->is_done && !at_last && unknown != NULL;
    if (gives) {
        *unknown = (number){r->sides[1] - r->sides[0], true};
    }
    return gives;
}

static bool holds(const rule *r)
{
    return r->at_most ? r->sides[0] <= r->sides[1] : r->sides[0] == r->sides[1];
}

/* Returns whether every rule holds. */
static bool solve(unit *u)
{
    size_t waiting = 0;
    for (size_t i = 0; i < u->rule_count; i++) {
        for (bool has_news = use(u, &u->rules[i], false); has_news;) {
            has_news = false;
            for (size_t w = waiting; w-- > 0;) {
                rule *r = &u->rules[u->waiting[w]];
                has_news |= use(u, r, false);
                u->waiting[w] = r->is_done ? u->waiting[--waiting] : u->waiting[w];
            }
        }
        u->waiting[waiting] = i;
        waiting += !u->rules[i].is_done;
    }
    bool all = true;
    for (rule *r = u->rules; r < u->rules + u->rule_count; r++) {
        if (!r->is_done) {
            use(u, r, true);
        }
        all &= holds(r);
    }
    return all;
}

static void add_to_group(unit *u, size_t group, const ref_csd *csd)
{
    number *sums = &u->numbers[3 * group];
    sums[CALLS_OF].value += ref_port_sum(csd);
    sums[EXITS_OF].value += (int64_t)csd->counters[EXITS];
    sums[REDOS_OF].value += (int64_t)csd->counters[REDOS];
}

static unit unit_for(editable_file *f, const body *b, const record *r)
{
    const ref_ps *ps = r->pd ? r->target->ps : r->ps;
    const size_t most_rules = 10 * b->read.goal_count + 8;
    unit u = {b, r, .first_point = 4 + 3 * ps->csss.count};
    u.first_goal = u.first_point + (r->pd ? r->pd->coverage_counts.count : ps->point_count);
    u.numbers = reference_allocate(&f->model, starts(&u, b->goals->end), sizeof *u.numbers);
    u.rules = reference_allocate(&f->model, most_rules, sizeof *u.rules);
    u.terms = reference_allocate(&f->model, 3 * most_rules, sizeof *u.terms);
    u.waiting = reference_allocate(&f->model, most_rules, sizeof *u.waiting);
    for (size_t i = 0; i < u.first_goal; i++) {
        const size_t nth = i - u.first_point;
        const uint64_t count = i < u.first_point ? 0
                               : r->pd           ? r->pd->coverage_counts.items[nth]
                                                 : ps->points[nth].count;
        u.numbers[i] = (number){(int64_t)count, true};
    }
    for (const record *call = f->records; call < f->statics; call++) {
        if (call->csd != NULL && (call->target == r || call->target->target == r)) {
            add_to_group(&u, 0, call->csd);
        }
        if (call->csd != NULL && (call->parent == r || call->parent->target == r)) {
            add_to_group(&u, 1 + call->slot, call->csd);
        }
    }
    add_rule(&u, starts(&u, b->goals), '=', CALLS_OF);
    add_goal(&u, b->goals);
    add_exits(&u, b->goals, b->read.det % 2 == 1, 0);
    add_determinism(&u, b->goals, b->read.det);
    return u;
}

bool names_body(const dd_finding *f, const body *b)
{
    const ref_shown name = ref_show_label(&b->read.label);
    return is_whole_or_cut(dd_bytes_of(f->procedure), dd_bytes_of(name.text));
}

/* Returns whether it breaks a rule. */
static bool check_unit(unit u, const dd_findings *findings)
{
    const dd_finding *f = NULL;
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *each = &findings->items[i];
        f = each->kind == u.record->tag && each->id == u.record->id ? each : f;
    }
    REQUIRE(solve(&u) ? f == NULL : f != NULL && f->code == DD_FLOW_MISMATCH);
    REQUIRE(f == NULL || names_body(f, u.body));
    return f != NULL;
}

/* Marks the contexts at and below a closure of unify. Returns whether there are any. */
static bool mark_shared(const editable_file *f, bool *is_shared)
{
    bool any = false;
    for (const record *r = f->records; r < f->statics; r++) {
        if (r->csd != NULL && !is_shared[r->target->id] &&
            (is_shared[r->parent->id] ||
             (r->parent->pd->slots[r->slot].kind == CALL_HIGHER_ORDER &&
              r->target->target->ps->label.kind == LABEL_COMPILER_MADE))) {
            any = is_shared[r->target->id] = true;
            r = f->records;
        }
    }
    return any;
}

size_t check_flow(dd_bytes data, dd_bytes procrep, const body *bodies)
{
    const dd_options options = {.max_repeats = 1000};
    dd_profile *profile = NULL;
    dd_flow flow;
    dd_findings findings;
    REQUIRE(dd_load_pair(data, procrep, &profile, &flow, &findings, &options) == DD_OK);
    editable_file f = make_editable(data);
    bool *is_shared = reference_allocate(&f.model, f.model.pd_count + 1, sizeof(bool));
    bool *has_no_sum = reference_allocate(&f.model, f.model.ps_count + 1, sizeof(bool));
    const bool has_shared = mark_shared(&f, is_shared);
    const bool is_static = f.model.coverage == COVERAGE_STATIC;
    size_t checked = 0;
    size_t breaches = 0;
    for (const record *r = f.records; r < f.end; r++) {
        const uint64_t ps = r->pd ? r->pd->ps : r->id;
        const bool is_checked =
            r->pd ? bodies[ps].goals != NULL && !is_shared[r->id]
                  : r->ps && is_static && r->ps->point_count > 0 && !has_no_sum[ps] &&
                        !(has_shared && r->ps->label.kind == LABEL_COMPILER_MADE);
        const bool breaks = is_checked && check_unit(unit_for(&f, &bodies[ps], r), &findings);
        if (r->pd != NULL) {
            checked += is_checked;
            has_no_sum[ps] |= breaks || !is_checked;
        }
        breaches += breaks;
    }
    REQUIRE(flow.checked == checked && flow.skipped == f.model.pd_count - checked);
    REQUIRE(flow.exemption == NULL && findings.count == breaches + is_static);
    require_sound_findings(&findings, DD_OK, data.size);
    dd_profile_free(profile);
    reference_release(&f.model);
    return breaches;
}
