#include <stdio.h>

#include "data/label.h"
#include "oracles/reports.h"

static void require_header(const dd_header *h, const ref_profile *p)
{
    REQUIRE(h->version == p->version && dd_same_bytes(h->program, bytes_in(p->program)));
    REQUIRE(h->flags == p->flags && h->root == p->root && h->size == p->starts.items[0]);
    REQUIRE(h->ticks_per_second == p->ticks_per_second && h->call_seqs == p->call_seqs);
    REQUIRE(h->instrument_quanta == p->instrument_quanta && h->user_quanta == p->user_quanta);
}

static void require_records(const dd_census *c, const figures *f)
{
    const ref_profile *p = &f->model;
    const size_t counts[DD_KIND_COUNT] = {[DD_CSS] = p->css_count,
                                          [DD_CSD] = p->csd_count,
                                          [DD_PS] = p->ps_count,
                                          [DD_PD] = p->pd_count};
    for (dd_kind kind = DD_END; kind < DD_KIND_COUNT; kind++) {
        uint64_t bytes = kind == DD_END && p->has_end_token;
        for (size_t id = 1; id <= counts[kind]; id++) {
            bytes += f->record_sizes[kind][id];
        }
        REQUIRE(c->records[kind] == counts[kind] && c->bytes[kind] == bytes);
    }
    uint64_t sites[DD_CALLBACK + 1] = {0};
    for (size_t i = 0; i < p->css_count; i++) {
        sites[p->csss[i].kind]++;
    }
    REQUIRE(memcmp(c->sites, sites, sizeof sites) == 0);
}

/* The fields of the grammar in spec/format.md, other than strings. */
typedef struct {
    uint64_t numbers;
    uint64_t other_bytes;
} field_counts;

static void count_pd_fields(field_counts *n, const ref_profile *p, const ref_pd *pd)
{
    n->numbers += pd->coverage_counts.count + (p->coverage == COVERAGE_DYNAMIC ? 4 : 3);
    n->other_bytes += 1 + pd->slot_count;
    for (size_t i = 0; i < pd->slot_count; i++) {
        n->numbers += pd->slots[i].kind == CALL_NORMAL ? 1 : pd->slots[i].csds.count;
        n->other_bytes += pd->slots[i].kind != CALL_NORMAL;
    }
}

static field_counts count_fields(const ref_profile *p)
{
    field_counts n = {
        5, (size_t)snprintf(NULL, 0, "Mercury deep profiler data version %u\n", p->version) +
               5 * sizeof(uint64_t)};
    n.other_bytes += p->has_end_token + 2 * p->css_count + p->csd_count + 3 * p->ps_count;
    for (size_t i = 0; i < p->css_count; i++) {
        n.numbers += p->csss[i].kind == CALL_NORMAL ? 2 : 1;
#define COUNT(member, production, since, name)                                                     \
    n.numbers += p->version >= (since) && strcmp(#production, "num") == 0;
        REF_SITE_FIELDS(COUNT)
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        n.numbers += 3 + (uint64_t)__builtin_popcountll(p->csds[i].mask);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        n.numbers += p->pss[i].csss.count + (p->coverage == COVERAGE_NONE ? 5 : 6);
        n.numbers += p->pss[i].point_count * (p->coverage == COVERAGE_STATIC ? 2 : 1);
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        count_pd_fields(&n, p, &p->pds[i]);
    }
    return n;
}

static uint64_t size_with_length(ref_string string)
{
    uint64_t size = string.size + 1;
    for (size_t rest = string.size / 128; rest > 0; rest /= 128) {
        size++;
    }
    return size;
}

static void require_fields(const dd_census *c, const ref_profile *p, size_t file_size)
{
    const field_counts n = count_fields(p);
    uint64_t string_bytes = size_with_length(p->program);
    for (size_t i = 0; i < p->string_count; i++) {
        string_bytes += size_with_length(p->strings[i]);
    }
    REQUIRE(c->numbers == n.numbers);
    REQUIRE(c->string_bytes + c->number_bytes + n.other_bytes == file_size);
    REQUIRE(p->has_padded_number ? c->string_bytes >= string_bytes
                                 : c->string_bytes == string_bytes);
}

static void require_graph(const dd_census *c, const figures *f)
{
    dd_census right = {0};
    for (size_t id = 1; id <= f->context_count; id++) {
        const context_figures *context = &f->contexts[id];
        bool calls_another = false;
        for (const call_figures *call = context->made; call < context->made_end; call++) {
            calls_another |= call->to != id;
        }
        right.branches += calls_another;
        right.cliques += context->head == id;
        right.mutual_cliques += context->head == id && context->clique_size > 1;
        right.largest_clique = dd_max((size_t)right.largest_clique, context->clique_size);
        right.depth = dd_max((size_t)right.depth, context->depth);
    }
    for (size_t id = 1; id <= f->proc_count; id++) {
        right.procs_run += f->procs[id].ran;
        for (size_t i = 0; i < f->model.pss[id - 1].point_count; i++) {
            right.points++;
            right.points_reached += point_count_of(f, id, 0, i) > 0;
        }
    }
    REQUIRE(c->branches == right.branches && c->leaves == f->context_count - right.branches);
    REQUIRE(c->cliques == right.cliques && c->mutual_cliques == right.mutual_cliques);
    REQUIRE(c->largest_clique == right.largest_clique && c->depth == right.depth);
    REQUIRE(c->points == right.points && c->points_reached == right.points_reached);
    REQUIRE(c->procs_run == right.procs_run && c->call_seqs == f->whole.of[DD_COST_CALL_SEQS]);
}

static dd_excerpt name_in_list(const figures *f, size_t proc, bool of_module)
{
    const dd_label *label = &f->procs[proc].label;
    return of_module ? dd_excerpt_of(label->module) : dd_label_excerpt(label);
}

/* Each place has the heaviest that is left. `bytes` is by PS, and is used up. */
static void require_heaviest(const dd_weight *list, const figures *f, uint64_t *bytes,
                             bool of_modules)
{
    for (const dd_weight *place = list; place < list + DD_HEAVIEST; place++) {
        size_t found = 0;
        for (size_t id = 1; id <= f->proc_count; id++) {
            REQUIRE(bytes[id] <= place->bytes);
            if (bytes[id] == place->bytes &&
                strcmp(place->name, name_in_list(f, id, of_modules).text) == 0) {
                found = id;
            }
        }
        REQUIRE(found != 0 || (place->bytes == 0 && place->name[0] == '\0'));
        bytes[found] = 0;
    }
}

static void require_weights(const dd_census *c, const figures *f)
{
    uint64_t procs[MOST_IDS] = {0};
    uint64_t modules[MOST_IDS] = {0}; /* By the first PS of each. */
    uint64_t module_count = 0;
    for (size_t id = 1; id <= f->context_count; id++) {
        procs[f->contexts[id].proc] += f->record_sizes[DD_PD][id];
    }
    for (const call_figures *call = f->calls; call < f->calls + f->call_count; call++) {
        procs[f->contexts[call->to].proc] += f->record_sizes[DD_CSD][call->id];
    }
    for (size_t id = 1; id <= f->proc_count; id++) {
        const ref_numbers sites = f->model.pss[id - 1].csss;
        procs[id] += f->record_sizes[DD_PS][id];
        for (size_t i = 0; i < sites.count; i++) {
            procs[id] += f->record_sizes[DD_CSS][sites.items[i]];
        }
        size_t first = 1;
        while (!dd_same_bytes(f->procs[first].label.module, f->procs[id].label.module)) {
            first++;
        }
        modules[first] += procs[id];
        module_count += first == id;
    }
    REQUIRE(c->modules == module_count);
    require_heaviest(c->heaviest_procs, f, procs, false);
    require_heaviest(c->heaviest_modules, f, modules, true);
}

void check_census(const report_trial *t)
{
    dd_census c;
    REQUIRE(dd_take_census(t->file, &c, NULL, t->options) == DD_OK);
    require_header(&c.header, &t->right->model);
    require_records(&c, t->right);
    require_fields(&c, &t->right->model, t->file.size);
    require_graph(&c, t->right);
    require_weights(&c, t->right);
    REQUIRE(same_caveats(c.caveats, &t->right->caveats));
    dd_census_free(&c);
    REQUIRE(c.caveats == NULL && c.header.version == 0);
}

/* Repair's placeholders are stored in users' files, so their names are fixed. */
static void require_losses(const dd_caveats *c, const figures *f)
{
    for (size_t id = 1; id <= f->proc_count; id++) {
        const dd_label *label = &f->procs[id].label;
        REQUIRE(c->calls_lost || !dd_is_text(label->module, "lost+found") ||
                !dd_is_text(label->name, "placeholder_for_lost_calls"));
    }
    REQUIRE(!c->calls_lost || is_repaired(f));
    REQUIRE(c->call_seqs_missing <= (c->calls_lost ? f->whole.of[DD_COST_CALL_SEQS] : 0));
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        REQUIRE(c->calls_lost || !c->of_survivors[m]);
    }
}

/* A wrap is told where the counters prove one, and never without a sign of one. */
static void require_wraps(const dd_caveats *c, const figures *f)
{
    bool has_sign = false;
    for (const call_figures *call = f->calls; call < f->calls + f->call_count; call++) {
        has_sign |= call->wrapped;
        REQUIRE(c->wrap_remains || call->own.of[DD_COST_WORDS] >= call->own.of[DD_COST_ALLOCS]);
    }
    REQUIRE(has_sign || !c->wrap_remains);
    REQUIRE(c->wrapped ==
            (c->wrap_remains || f->whole.of[DD_COST_CALL_SEQS] != f->model.call_seqs));
}

void check_caveats(const report_trial *t)
{
    const dd_caveats *c = &t->right->caveats;
    require_losses(c, t->right);
    require_wraps(c, t->right);
    const dd_metric shown = (dd_metric)dd_below(t->random, DD_METRIC_COUNT + 1);
    char text[DD_CAVEAT_CAPACITY];
    const size_t length = dd_caveat_text(c, shown, text, sizeof text);
    REQUIRE(length == strlen(text) && (length == 0 || text[length - 1] == '\n'));
    require_safe_text(dd_bytes_of(text), true);
    REQUIRE(!c->calls_lost || strstr(text, dd_describe(DD_PLACEHOLDERS)->name) != NULL);
    REQUIRE(!c->wrapped || strstr(text, dd_describe(DD_COUNTER_WRAPPED)->name) != NULL);
    REQUIRE(length == 0 || c->wrapped || c->ended_early || is_repaired(t->right));
}
