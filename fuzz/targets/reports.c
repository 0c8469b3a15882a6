/* The reports add up, and their text stays text, whatever the file holds. */
#include "base/random.h"
#include "harness.h"
#include "reference/reference.h"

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

static uint64_t sum_of_stacks(dd_bytes text)
{
    uint64_t sum = 0;
    uint64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        const unsigned digit = text.data[i] - (unsigned)'0';
        sum += text.data[i] == '\n' ? number : 0;
        number = digit <= 9 ? number * 10 + digit : 0;
    }
    return sum;
}

static void check_exports(const dd_profile *profile, const dd_graph_query *query, uint64_t whole,
                          const dd_options *options)
{
    buffer out = {0};
    REQUIRE(dd_export_folded(profile, query->metric, query->depth + 1, sink_into(&out), options) ==
            DD_OK);
    REQUIRE(sum_of_stacks(bytes_of(out)) == whole);
    REQUIRE(dd_export_callgrind(profile, query->metric, sink_into(&out), options) == DD_OK);
    require_safe_text(bytes_of(out), true);
    free(out.data);
}

static void check_tallies(const dd_tallies *all, dd_metric metric, uint64_t whole)
{
    uint64_t own = 0;
    for (const dd_tally *row = all->items; row < all->items + all->count; row++) {
        own += row->own.of[metric];
        REQUIRE(row->own.of[metric] <= row->total.of[metric] && row->total.of[metric] <= whole);
        REQUIRE(row->least_own.of[metric] * row->contexts <= row->own.of[metric]);
        REQUIRE(row->most_own.of[metric] * row->contexts >= row->own.of[metric]);
    }
    REQUIRE(own == whole && all->whole.of[metric] == whole);
}

static void check_valid(dd_bytes input, dd_graph_query query, const dd_options *options)
{
    const uint64_t whole =
        reference_check(input.data, input.size).counter_sums[DD_QUANTA + query.metric];
    dd_profile *profile = NULL;
    dd_tallies all;
    const bool by_module = query.limit % 2 == 0;
    REQUIRE(dd_load(input, &profile, NULL, options) == DD_OK);
    REQUIRE(dd_tally_up(profile, by_module, &all, options) == DD_OK);
    check_tallies(&all, query.metric, whole);
    check_exports(profile, &query, whole, options);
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
