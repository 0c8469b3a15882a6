/* The rules of spec/rules.md, in its order. Each group relies on those before it having held. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

#define TWO_TO_THE_32 (UINT64_C(1) << 32)

/* Strings */

static bool same_string(ref_string a, ref_string b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static bool spells(ref_string string, const char *text)
{
    return same_string(string, (ref_string){(const uint8_t *)text, strlen(text)});
}

/* Drops a prefix, if the string has it. */
static bool take(ref_string *rest, const char *prefix)
{
    size_t size = strlen(prefix);
    if (size > rest->size || !spells((ref_string){rest->bytes, size}, prefix)) {
        return false;
    }
    rest->bytes += size;
    rest->size -= size;
    return true;
}

/* Drops the first byte, if there is one and it is in the range. */
static bool take_between(ref_string *rest, uint8_t low, uint8_t high)
{
    if (rest->size == 0 || rest->bytes[0] < low || rest->bytes[0] > high) {
        return false;
    }
    rest->bytes++;
    rest->size--;
    return true;
}

static bool take_decimal(ref_string *rest)
{
    if (take(rest, "0")) {
        return true; /* A digit after this fails as the step's missing punctuation. */
    }
    size_t digits = 0;
    while (take_between(rest, '0', '9')) {
        digits++;
    }
    return digits >= 1 && digits <= 18;
}

static bool take_step(ref_string *rest)
{
    if (take(rest, "c") || take(rest, "d") || take(rest, "o")) {
        return take_decimal(rest);
    }
    if (take(rest, "s")) {
        return take_decimal(rest) && take(rest, "-") && (take(rest, "na") || take_decimal(rest));
    }
    return take(rest, "?") || take(rest, "t") || take(rest, "e") || take(rest, "~") ||
           take(rest, "q!") || take(rest, "q") || take(rest, "r") || take(rest, "=") ||
           take(rest, "a");
}

static bool is_goal_path(ref_string rest)
{
    while (rest.size > 0) {
        if (!take_step(&rest) || !take(&rest, ";")) {
            return false;
        }
    }
    return true;
}

static bool take_continuations(ref_string *rest, unsigned count)
{
    while (count > 0 && take_between(rest, 0x80, 0xbf)) {
        count--;
    }
    return count == 0;
}

/* The table of well-formed sequences in RFC 3629, section 4. */
static bool take_character(ref_string *rest)
{
    if (take_between(rest, 0xc2, 0xdf)) {
        return take_continuations(rest, 1);
    }
    if (take(rest, "\xe0")) {
        return take_between(rest, 0xa0, 0xbf) && take_continuations(rest, 1);
    }
    if (take(rest, "\xed")) {
        return take_between(rest, 0x80, 0x9f) && take_continuations(rest, 1);
    }
    if (take_between(rest, 0xe1, 0xef)) {
        return take_continuations(rest, 2);
    }
    if (take(rest, "\xf0")) {
        return take_between(rest, 0x90, 0xbf) && take_continuations(rest, 2);
    }
    if (take(rest, "\xf4")) {
        return take_between(rest, 0x80, 0x8f) && take_continuations(rest, 2);
    }
    return take_between(rest, 0xf1, 0xf3) && take_continuations(rest, 3);
}

static bool is_utf8(ref_string rest)
{
    while (rest.size > 0) {
        if (!take_between(&rest, 0x00, 0x7f) && !take_character(&rest)) {
            return false;
        }
    }
    return true;
}

static bool holds_nul(ref_string string)
{
    return string.size > 0 && memchr(string.bytes, 0, string.size) != NULL;
}

/* Fields */

static uint64_t word_size(const ref_profile *p)
{
    return p->flags & 0xff;
}

static bool header_ok(const ref_profile *p)
{
    return (word_size(p) == 4 || word_size(p) == 8) && (p->flags & ~UINT64_C(0x31ff)) == 0 &&
           p->ticks_per_second < TWO_TO_THE_32 && p->instrument_quanta < TWO_TO_THE_32 &&
           p->user_quanta < TWO_TO_THE_32 && p->call_seqs < TWO_TO_THE_32 && !holds_nul(p->program);
}

static bool csd_fields_ok(const ref_csd *csd)
{
    bool ok = (csd->mask & ~UINT64_C(0x1fe)) == 0;
    for (size_t i = 0; i < COUNTERS; i++) {
        ok = ok && csd->counters[i] < TWO_TO_THE_32;
    }
    return ok;
}

static bool name_ok(const ref_label *label)
{
    ref_string name = label->name;
    if (label->kind == LABEL_COMPILER_MADE) {
        return spells(name, "__Unify__") || spells(name, "__Compare__") ||
               spells(name, "__CompareRep__") || spells(name, "__Index__") ||
               spells(name, "__Initialise__");
    }
    if (take(&name, "TypeSpecOf__")) {
        return take(&name, "pred__") || take(&name, "func__") || take(&name, "pred_or_func__");
    }
    if (take(&name, "IntroducedFrom__")) {
        return take(&name, "pred__") || take(&name, "func__");
    }
    return true;
}

static bool coverage_count_ok(const ref_profile *p, uint64_t count)
{
    return word_size(p) != 4 || count < TWO_TO_THE_32;
}

static bool point_repeats(const ref_point *points, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (points[i].type == points[index].type &&
            same_string(points[i].goal_path, points[index].goal_path)) {
            return true;
        }
    }
    return false;
}

static bool ps_fields_ok(const ref_profile *p, const ref_ps *ps)
{
    bool ok = name_ok(&ps->label) && ps->in_interface <= 1;
    for (size_t i = 0; i < ps->point_count; i++) {
        const ref_point *point = &ps->points[i];
        ok = ok && is_goal_path(point->goal_path) && point->type <= 1 &&
             coverage_count_ok(p, point->count) && !point_repeats(ps->points, i);
    }
    return ok;
}

static bool pd_fields_ok(const ref_profile *p, const ref_pd *pd)
{
    bool ok = true;
    for (size_t i = 0; i < pd->coverage_counts.count; i++) {
        ok = ok && coverage_count_ok(p, pd->coverage_counts.items[i]);
    }
    return ok;
}

static bool fields_ok(const ref_profile *p)
{
    bool ok = header_ok(p);
    for (size_t i = 0; i < p->string_count; i++) {
        ok = ok && !holds_nul(p->strings[i]);
    }
    for (size_t i = 0; i < p->css_count; i++) {
        ok = ok && is_goal_path(p->csss[i].goal_path);
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        ok = ok && csd_fields_ok(&p->csds[i]);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        ok = ok && ps_fields_ok(p, &p->pss[i]);
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        ok = ok && pd_fields_ok(p, &p->pds[i]);
    }
    return ok;
}

/* Ids */

static uint64_t id_of(const void *record)
{
    return *(const uint64_t *)record;
}

static int compare_ids(const void *a, const void *b)
{
    return (id_of(a) > id_of(b)) - (id_of(a) < id_of(b));
}

/* Sorts a table by id. If it passes, the record with id n is then at index n - 1. */
static bool sort_and_check_table(void *records, size_t count, size_t record_size, uint64_t declared)
{
    if (count > 0) {
        qsort(records, count, record_size, compare_ids);
    }
    bool ok = count == declared;
    for (size_t i = 0; i < count; i++) {
        ok = ok && id_of((const char *)records + i * record_size) == i + 1;
    }
    return ok;
}

static bool sort_and_check_tables(ref_profile *p)
{
    return sort_and_check_table(p->csss, p->css_count, sizeof *p->csss, p->declared_csss) &&
           sort_and_check_table(p->csds, p->csd_count, sizeof *p->csds, p->declared_csds) &&
           sort_and_check_table(p->pss, p->ps_count, sizeof *p->pss, p->declared_pss) &&
           sort_and_check_table(p->pds, p->pd_count, sizeof *p->pds, p->declared_pds);
}

static bool in_table(uint64_t id, size_t count)
{
    return id >= 1 && id <= count;
}

/* The references in slots and in lists of CSSs are checked along with their ownership. */
static bool references_ok(const ref_profile *p)
{
    bool ok = in_table(p->root, p->pd_count);
    for (size_t i = 0; i < p->csd_count; i++) {
        ok = ok && in_table(p->csds[i].callee, p->pd_count);
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        ok = ok && in_table(p->pds[i].ps, p->ps_count);
    }
    for (size_t i = 0; i < p->css_count; i++) {
        ok = ok && (p->csss[i].kind != CALL_NORMAL || in_table(p->csss[i].callee, p->ps_count));
    }
    return ok;
}

/* Counts each id of a list in `uses`, unless it names no record. */
static bool count_uses(ref_numbers ids, size_t *uses, size_t table_size)
{
    for (size_t i = 0; i < ids.count; i++) {
        if (!in_table(ids.items[i], table_size)) {
            return false;
        }
        uses[ids.items[i] - 1]++;
    }
    return true;
}

static bool all_used_once(const size_t *uses, size_t table_size)
{
    bool ok = true;
    for (size_t i = 0; i < table_size; i++) {
        ok = ok && uses[i] == 1;
    }
    return ok;
}

static bool csds_owned_once(ref_profile *p)
{
    size_t *uses = reference_allocate(p, p->csd_count, sizeof *uses);
    bool ok = true;
    for (size_t i = 0; i < p->pd_count; i++) {
        for (size_t slot = 0; slot < p->pds[i].slot_count; slot++) {
            ok = ok && count_uses(p->pds[i].slots[slot].csds, uses, p->csd_count);
        }
    }
    return ok && all_used_once(uses, p->csd_count);
}

static bool csss_owned_once(ref_profile *p)
{
    size_t *uses = reference_allocate(p, p->css_count, sizeof *uses);
    bool ok = true;
    for (size_t i = 0; i < p->ps_count; i++) {
        ok = ok && count_uses(p->pss[i].csss, uses, p->css_count);
    }
    return ok && all_used_once(uses, p->css_count);
}

static bool ids_ok(ref_profile *p)
{
    return sort_and_check_tables(p) && references_ok(p) && csds_owned_once(p) && csss_owned_once(p);
}

/* The graph */

static bool slot_matches(const ref_profile *p, const ref_slot *slot, const ref_css *css)
{
    if (slot->kind != css->kind) {
        return false;
    }
    if (slot->kind != CALL_NORMAL || slot->csds.count == 0) {
        return true;
    }
    const ref_csd *csd = &p->csds[slot->csds.items[0] - 1];
    return p->pds[csd->callee - 1].ps == css->callee;
}

static bool pd_matches_its_ps(const ref_profile *p, const ref_pd *pd)
{
    const ref_ps *ps = &p->pss[pd->ps - 1];
    bool ok = pd->slot_count == ps->csss.count &&
              (p->coverage != COVERAGE_DYNAMIC || pd->coverage_counts.count == ps->point_count);
    for (size_t i = 0; i < pd->slot_count; i++) {
        ok = ok && slot_matches(p, &pd->slots[i], &p->csss[ps->csss.items[i] - 1]);
    }
    return ok;
}

static bool root_ok(const ref_profile *p)
{
    static const char runtime[] = "Mercury runtime";
    const ref_pd *root = &p->pds[p->root - 1];
    const ref_label *label = &p->pss[root->ps - 1].label;
    return root->slot_count == 1 && root->slots[0].kind == CALL_CALLBACK &&
           label->kind == LABEL_PREDICATE && spells(label->module, runtime) &&
           spells(label->def_module, runtime) && spells(label->name, runtime) &&
           label->arity == 0 && label->mode == 0;
}

typedef struct edge {
    size_t to;
    const struct edge *next;
} edge;

/* The calls in one direction. PDs go by id here, so that 0 can mean none. */
typedef struct {
    const edge *first;
    size_t reached_from; /* The start of the latest search that came here. */
} node;

typedef struct {
    node *forward, *backward;
    size_t *found; /* What the latest search reached. */
} graph;

static void add_edge(ref_profile *p, node *nodes, size_t from, size_t to)
{
    edge *added = reference_allocate(p, 1, sizeof *added);
    *added = (edge){to, nodes[from].first};
    nodes[from].first = added;
}

static void add_calls(ref_profile *p, graph *g, size_t caller, ref_numbers csds)
{
    for (size_t i = 0; i < csds.count; i++) {
        size_t callee = (size_t)p->csds[csds.items[i] - 1].callee;
        add_edge(p, g->forward, caller, callee);
        add_edge(p, g->backward, callee, caller);
    }
}

static graph build_graph(ref_profile *p)
{
    graph g;
    g.forward = reference_allocate(p, p->pd_count + 1, sizeof *g.forward);
    g.backward = reference_allocate(p, p->pd_count + 1, sizeof *g.backward);
    g.found = reference_allocate(p, p->pd_count, sizeof *g.found);
    for (size_t i = 0; i < p->pd_count; i++) {
        for (size_t slot = 0; slot < p->pds[i].slot_count; slot++) {
            add_calls(p, &g, i + 1, p->pds[i].slots[slot].csds);
        }
    }
    return g;
}

/* Marks, lists and counts what a PD reaches, itself included. Marks are never cleared, so the same
 * nodes must not be searched twice from one start. */
static size_t search(node *nodes, size_t start, size_t *found)
{
    size_t count = 0;
    nodes[start].reached_from = start;
    found[count++] = start;
    for (size_t i = 0; i < count; i++) {
        for (const edge *e = nodes[found[i]].first; e; e = e->next) {
            if (nodes[e->to].reached_from != start) {
                nodes[e->to].reached_from = start;
                found[count++] = e->to;
            }
        }
    }
    return count;
}

/* A PD's clique is what it both reaches and is reached by, and is named after its lowest id. */
static const size_t *find_cliques(ref_profile *p, const graph *g)
{
    size_t *clique = reference_allocate(p, p->pd_count + 1, sizeof *clique);
    for (size_t pd = 1; pd <= p->pd_count; pd++) {
        if (clique[pd] != 0) {
            continue;
        }
        search(g->forward, pd, g->found);
        size_t count = search(g->backward, pd, g->found);
        for (size_t i = 0; i < count; i++) {
            if (g->forward[g->found[i]].reached_from == pd) {
                clique[g->found[i]] = pd;
            }
        }
    }
    return clique;
}

static bool cliques_entered_once(ref_profile *p)
{
    graph g = build_graph(p);
    const size_t *clique = find_cliques(p, &g);
    size_t *entries = reference_allocate(p, p->pd_count + 1, sizeof *entries);
    for (size_t pd = 1; pd <= p->pd_count; pd++) {
        for (const edge *e = g.forward[pd].first; e; e = e->next) {
            if (clique[e->to] != clique[pd]) {
                entries[clique[e->to]]++;
            }
        }
    }
    bool ok = true;
    for (size_t pd = 1; pd <= p->pd_count; pd++) {
        ok = ok && (clique[pd] == clique[p->root] || entries[clique[pd]] == 1);
    }
    return ok;
}

static bool all_reachable(ref_profile *p)
{
    graph g = build_graph(p);
    return search(g.forward, (size_t)p->root, g.found) == p->pd_count;
}

static bool graph_ok(ref_profile *p)
{
    bool ok = root_ok(p);
    for (size_t i = 0; i < p->pd_count; i++) {
        ok = ok && pd_matches_its_ps(p, &p->pds[i]);
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        ok = ok && p->csds[i].callee != p->root;
    }
    return ok && all_reachable(p) && cliques_entered_once(p);
}

/* The numbers. Counters are below 2^32 by now, so nothing overflows. */

static int64_t calls(const ref_csd *csd)
{
    const uint64_t *c = csd->counters;
    return (int64_t)(c[EXITS] + c[FAILS] + c[EXCPS]) - (int64_t)c[REDOS];
}

static uint64_t counter_sum(const ref_profile *p, size_t counter)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < p->csd_count; i++) {
        sum += p->csds[i].counters[counter];
    }
    return sum;
}

static bool numbers_ok(const ref_profile *p)
{
    bool ok = counter_sum(p, CALL_SEQS) % TWO_TO_THE_32 == p->call_seqs &&
              counter_sum(p, QUANTA) <= p->user_quanta;
    for (size_t i = 0; i < p->csd_count; i++) {
        uint64_t call_seqs = p->csds[i].counters[CALL_SEQS];
        ok = ok && (call_seqs == 0 || call_seqs == (uint64_t)calls(&p->csds[i]) % TWO_TO_THE_32);
    }
    return ok;
}

/* Warnings and notes */

static bool has_words_without_allocs(const ref_profile *p)
{
    for (size_t i = 0; i < p->csd_count; i++) {
        if (p->csds[i].counters[ALLOCS] == 0 && p->csds[i].counters[WORDS] != 0) {
            return true;
        }
    }
    return false;
}

static bool same_label(const ref_label *a, const ref_label *b)
{
    return a->kind == b->kind && a->arity == b->arity && a->mode == b->mode &&
           same_string(a->name, b->name) && same_string(a->type_name, b->type_name) &&
           same_string(a->module, b->module) && same_string(a->def_module, b->def_module);
}

static bool has_duplicate_label(const ref_profile *p)
{
    for (size_t i = 0; i < p->ps_count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (same_label(&p->pss[i].label, &p->pss[j].label)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_string_not_utf8(const ref_profile *p)
{
    for (size_t i = 0; i < p->string_count; i++) {
        if (!is_utf8(p->strings[i])) {
            return true;
        }
    }
    return false;
}

static bool has_initialise_label(const ref_profile *p)
{
    for (size_t i = 0; i < p->ps_count; i++) {
        const ref_label *label = &p->pss[i].label;
        if (label->kind == LABEL_COMPILER_MADE && spells(label->name, "__Initialise__")) {
            return true;
        }
    }
    return false;
}

static bool has_placeholder(const ref_profile *p)
{
    for (size_t i = 0; i < p->ps_count; i++) {
        if (spells(p->pss[i].label.module, "lost+found")) {
            return true;
        }
    }
    return false;
}

static bool has_wrapped_counter(const ref_profile *p)
{
    static const uint64_t blank[COUNTERS];
    const bool repaired = has_placeholder(p);
    for (size_t i = 0; i < p->csd_count; i++) {
        const ref_csd *csd = &p->csds[i];
        if (repaired && memcmp(csd->counters, blank, sizeof blank) == 0) {
            continue;
        }
        if (calls(csd) < 1 || csd->counters[WORDS] < csd->counters[ALLOCS]) {
            return true;
        }
    }
    return counter_sum(p, CALL_SEQS) >= TWO_TO_THE_32;
}

static void draw_if(reference_verdict *verdict, const char *code, bool drawn)
{
    if (drawn) {
        verdict->codes[verdict->code_count++] = code;
    }
}

static void draw_codes(reference_verdict *verdict, const ref_profile *p)
{
    draw_if(verdict, "padded-number", p->has_padded_number);
    draw_if(verdict, "zero-counter", p->has_zero_counter);
    draw_if(verdict, "end-token", p->has_end_token);
    draw_if(verdict, "zero-ticks", p->ticks_per_second == 0);
    draw_if(verdict, "words-without-allocs", has_words_without_allocs(p));
    draw_if(verdict, "duplicate-label", has_duplicate_label(p));
    draw_if(verdict, "not-utf8", has_string_not_utf8(p));
    draw_if(verdict, "static-coverage", p->coverage == COVERAGE_STATIC);
    draw_if(verdict, "initialise-label", has_initialise_label(p));
    draw_if(verdict, "placeholders", has_placeholder(p));
    draw_if(verdict, "counter-wrapped", has_wrapped_counter(p));
}

/* The verdict */

static void take_totals(reference_verdict *verdict, const ref_profile *p)
{
    verdict->records[TAG_END] = p->has_end_token;
    verdict->records[TAG_CSS] = p->css_count;
    verdict->records[TAG_CSD] = p->csd_count;
    verdict->records[TAG_PS] = p->ps_count;
    verdict->records[TAG_PD] = p->pd_count;
    for (size_t i = 0; i < COUNTERS; i++) {
        verdict->counter_sums[i] = counter_sum(p, i);
    }
}

reference_verdict reference_check(const uint8_t *data, size_t size)
{
    reference_verdict verdict = {0};
    ref_profile p = {0};
    verdict.decodes = reference_decode(&p, data, size);
    if (verdict.decodes) {
        take_totals(&verdict, &p);
        verdict.valid = fields_ok(&p) && ids_ok(&p) && graph_ok(&p) && numbers_ok(&p);
    }
    if (verdict.valid) {
        draw_codes(&verdict, &p);
    }
    reference_release(&p);
    return verdict;
}
