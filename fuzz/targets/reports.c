/* The reports add up, and their text stays text, whatever the file holds. */
#include "base/random.h"
#include "flame.h"
#include "reference/totals.h"

static dd_status check_census(dd_bytes input, const dd_options *options)
{
    dd_census c;
    dd_findings findings;
    const dd_status status = dd_take_census(input, &c, &findings, options);
    uint64_t in_records = 0;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        in_records += c.bytes[kind];
        REQUIRE(status != DD_OK || c.records[kind] == c.header.sizes[kind]);
    }
    REQUIRE(c.header.size + in_records <= input.size);
    REQUIRE(c.string_bytes + c.number_bytes <= c.header.size + in_records);
    REQUIRE(c.points_reached <= c.points && c.modules <= c.records[DD_PS]);
    REQUIRE(status != DD_OK || (c.bytes[DD_END] <= 1 && c.branches + c.leaves == c.records[DD_PD]));
    dd_census_free(&c);
    require_sound_findings(&findings, status, input.size);
    return status;
}

/* Outside its strings, DOT from a hostile name would show as unbalanced quotes or braces. */
static void require_well_nested(dd_bytes dot)
{
    bool quoted = false;
    int depth = 0;
    for (size_t i = 0; i < dot.size; i++) {
        const uint8_t byte = dot.data[i];
        i += quoted && byte == '\\';
        quoted ^= byte == '"';
        depth += quoted ? 0 : (byte == '{') - (byte == '}');
        REQUIRE(depth >= 0 && depth <= 2 && !(quoted && byte == '\n'));
    }
    REQUIRE(depth == 0);
}

static void check_graph(dd_bytes input, dd_status verdict, const dd_graph_query *query,
                        const dd_options *options)
{
    buffer out = {0};
    REQUIRE(dd_draw_graph(input, query, sink_into(&out), NULL, options) == verdict);
    REQUIRE(verdict != DD_OK || out.size > 0);
    require_safe_text(bytes_of(out), true);
    if (!query->as_tree) {
        require_well_nested(bytes_of(out));
    }
    free(out.data);
}

/* Rows come in no common order, so each side adds up a scrambling of its rows. */
static uint64_t scrambled(uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t figures[] = {a, b, c};
    uint64_t bits = 1;
    for (size_t i = 0; i < DD_COUNT_OF(figures); i++) {
        bits = (bits ^ figures[i]) * UINT64_C(0x9e3779b97f4a7c15);
        bits ^= bits >> 29;
    }
    return bits;
}

/* `right` has rows only if these are procedures' totals, and no stack was cut. */
static void check_flame(flame f, uint32_t depth, const reference_totals *right)
{
    uint64_t balance = 0;
    for (size_t i = 0; i < f.row_count; i++) {
        balance += scrambled(f.rows[i].cost, 0, 0);
    }
    for (size_t i = 0; i < right->row_count; i++) {
        balance -= right->rows[i].total > 0 ? scrambled(right->rows[i].total, 0, 0) : 0;
    }
    REQUIRE(f.whole == right->whole && f.deepest <= depth);
    REQUIRE(right->row_count == 0 || balance == 0);
    free(f.rows);
}

static void check_exports(const dd_profile *profile, dd_metric metric, uint32_t depth,
                          const reference_totals *right, const dd_options *options)
{
    buffer folded = {0};
    REQUIRE(dd_export_folded(profile, metric, depth, sink_into(&folded), options) == DD_OK);
    const flame stacks = read_folded(bytes_of(folded));
    uint32_t frames[DD_METRIC_COUNT];
    REQUIRE(dd_deepest_stacks(profile, frames, options) == DD_OK);
    REQUIRE(stacks.deepest == dd_min(frames[metric], depth));
    check_flame(stacks, depth, right);
    free(folded.data);

    buffer pprof = {0};
    REQUIRE(dd_export_pprof(profile, metric, depth, sink_into(&pprof), options) == DD_OK);
    const flame samples = read_pprof(bytes_of(pprof), metric);
    if (metric == DD_COST_QUANTA) { /* Time is rounded, but never to nothing. */
        REQUIRE(samples.whole >= right->whole && samples.row_count == stacks.row_count);
        free(samples.rows);
    } else {
        check_flame(samples, depth, right);
    }
    free(pprof.data);

    buffer callgrind = {0};
    REQUIRE(dd_export_callgrind(profile, metric, sink_into(&callgrind), options) == DD_OK);
    require_safe_text(bytes_of(callgrind), true);
    free(callgrind.data);
}

static void check_tallies(const dd_tallies *all, dd_metric metric, const reference_totals *right)
{
    uint64_t own = 0;
    uint64_t balance = 0;
    for (const dd_tally *row = all->items; row < all->items + all->count; row++) {
        const uint64_t total = row->total.of[metric];
        const uint64_t at_most = row->total_at_most.of[metric];
        own += row->own.of[metric];
        balance += scrambled(row->own.of[metric], total, at_most);
        REQUIRE(row->own.of[metric] <= total && total <= at_most && at_most <= right->whole);
        REQUIRE(row->least_own.of[metric] * row->contexts <= row->own.of[metric]);
        REQUIRE(row->most_own.of[metric] * row->contexts >= row->own.of[metric]);
    }
    for (const reference_costs *row = right->rows; row < right->rows + right->row_count; row++) {
        balance -= scrambled(row->own, row->total, row->at_most);
    }
    REQUIRE(own == right->whole && all->whole.of[metric] == right->whole);
    REQUIRE(right->row_count == 0 || balance == 0);
}

typedef struct {
    const reference_totals *right;
    dd_metric metric;
} walk_check;

static dd_next check_context(void *context, const dd_context *entered)
{
    const walk_check *check = context;
    if (check->right->pd_count > 0) {
        const reference_costs right = check->right->pds[entered->id - 1];
        REQUIRE(entered->own.of[check->metric] == right.own);
        REQUIRE(entered->total.of[check->metric] == right.total);
        REQUIRE(entered->clique_total.of[check->metric] ==
                (entered->id == entered->head ? right.at_most : right.total));
    }
    return DD_GO_ON;
}

static void check_valid(dd_bytes input, dd_graph_query query, const dd_options *options)
{
    const bool by_module = query.limit % 2 == 0;
    const reference_totals right =
        reference_total_up(input.data, input.size, query.metric, by_module);
    const dd_walker walker = {.enter = check_context,
                              .context = &(walk_check){&right, query.metric}};
    dd_profile *profile = NULL;
    dd_tallies all;
    REQUIRE(dd_load(input, &profile, NULL, options) == DD_OK);
    REQUIRE(dd_tally_up(profile, by_module, &all, options) == DD_OK);
    check_tallies(&all, query.metric, &right);
    REQUIRE(dd_walk(profile, &walker, options) == DD_OK);
    if (!by_module && right.row_count > 0) {
        check_exports(profile, query.metric, UINT32_MAX, &right, options);
    } else {
        check_exports(profile, query.metric, query.depth + 1,
                      &(reference_totals){.whole = right.whole}, options);
    }
    char name[200];
    if (!by_module &&
        dd_label_name(all.items[query.limit % all.count].label, name, sizeof name) < sizeof name) {
        query.root = name;
        check_graph(input, DD_OK, &query, options);
    }
    dd_tallies_free(&all);
    dd_profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    dd_random random = {seed_from(input)};
    dd_graph_query query = {.as_tree = dd_chance(&random, 50)};
    query.metric = (dd_metric)dd_below(&random, DD_METRIC_COUNT);
    query.depth = dd_below(&random, 8);
    query.limit = 1 + dd_below(&random, 12);
    meter m;
    start_meter(&m, 4 * size);
    const dd_status verdict = check_census(input, &m.options);
    check_graph(input, verdict, &query, &m.options);
    if (verdict == DD_OK) {
        check_valid(input, query, &m.options);
    }
    stop_meter(&m);
    return 0;
}
