#include <stdlib.h>

#include "formats/findings.h"
#include "formats/text_form.h"

static double bytes_a_node(const input *in, const dd_census *c)
{
    return share(in->bytes.size, c->records[DD_PD] + c->records[DD_CSD]);
}

static void print_share(const input *in, const char *name, uint64_t bytes)
{
    print("  %12" PRIu64 " %6.2f%%  %s", bytes, 100 * share(bytes, in->bytes.size), name);
}

static void print_run(const dd_header *h)
{
    char *program = escaped(h->program);
    print("program       %s\nversion       %" PRIu32 ", coverage %s\n", program, h->version,
          coverage_names[dd_coverage_of(h)]);
    free(program);
    print("run time      %.2f s, of which %.2f s in the program and the rest in profiling\n",
          run_seconds(h), dd_seconds(h, h->user_quanta));
}

static void print_counts(const dd_census *c, bool valid)
{
    print("call_seqs     %" PRIu64 "%s\n", c->call_seqs,
          c->call_seqs >> 32 > c->header.call_seqs >> 32 ? ", so counters may have wrapped at 2^32"
                                                         : "");
    print("modules       %" PRIu64 "\nprocedures    %" PRIu64 " %s, %" PRIu64 " run\n", c->modules,
          c->records[DD_PS], valid ? "linked" : "with a name", c->procs_run);
    print("call sites    %" PRIu64, c->records[DD_CSS]);
    for (dd_call_kind kind = DD_NORMAL; kind <= DD_CALLBACK; kind++) {
        print("%s %" PRIu64 " %s", kind == DD_NORMAL ? ":" : ",", c->sites[kind],
              dd_call_kind_name(kind));
    }
    print("\ncontexts      %" PRIu64 "\ngraph         %" PRIu64 " branches, %" PRIu64
          " leaves, depth %" PRIu64 "\n",
          c->records[DD_PD], c->branches, c->leaves, c->depth);
    print("edges         %" PRIu64 "\n", c->records[DD_CSD]);
    print("cliques       %" PRIu64 ", %" PRIu64
          " of more than one context; the largest has %" PRIu64 "\n",
          c->cliques, c->mutual_cliques, c->largest_clique);
    print("coverage      %" PRIu64 " points, %" PRIu64 " reached\n", c->points, c->points_reached);
}

static void print_bytes(const input *in, const dd_census *c)
{
    print("\n%zu bytes, %.1f for each context or edge\n", in->bytes.size, bytes_a_node(in, c));
    print_share(in, "header\n", c->header.size);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        print_share(in, dd_kind_name(kind), c->bytes[kind]);
        print("s, %.1f each\n", share(c->bytes[kind], c->records[kind]));
    }
    if (c->bytes[DD_END] > 0) {
        print_share(in, "in no record\n", c->bytes[DD_END]);
    }
    print("Within those\n");
    print_share(in, "strings\n", c->string_bytes);
    print_share(in, "", c->number_bytes);
    print("%" PRIu64 " numbers, which would take %" PRIu64 " bytes at 4 each, or %" PRIu64
          " at 8\n",
          c->numbers, 4 * c->numbers, 8 * c->numbers);
}

static void print_heaviest(const input *in, const char *title, const dd_weight *list)
{
    for (size_t i = 0; i < DD_HEAVIEST && list[i].bytes > 0; i++) {
        print("%s", i == 0 ? title : "");
        print_share(in, list[i].name, list[i].bytes);
        print("\n");
    }
}

static void print_census(const input *in, const dd_census *c, bool valid)
{
    if (!valid) {
        print("The file is damaged. This is the part that decodes; branches, leaves, depth and\n"
              "cliques are those of the graph that repair would make of it.\n\n");
    }
    print_caveats(standard_output, c->caveats, DD_METRIC_COUNT);
    print_run(&c->header);
    print_counts(c, valid);
    print_bytes(in, c);
    print_heaviest(in, "\nThe modules that take most\n", c->heaviest_modules);
    print_heaviest(in, "\nThe procedures that take most\n", c->heaviest_procs);
}

static json_t *heaviest_json(const dd_weight *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < DD_HEAVIEST && list[i].bytes > 0; i++) {
        json_array_append_new(
            array, json_pack("{ss sI}", "name", list[i].name, "bytes", (json_int_t)list[i].bytes));
    }
    return array;
}

static json_t *bytes_json(const dd_census *c)
{
    json_t *bytes = json_object();
    set_count(bytes, "header", c->header.size);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        set_count(bytes, record_names[kind], c->bytes[kind]);
    }
    set_count(bytes, "other", c->bytes[DD_END]);
    return bytes;
}

static void add_counts_json(json_t *object, const dd_census *c)
{
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {{"call_seqs", c->call_seqs},
                  {"modules", c->modules},
                  {"procedures", c->records[DD_PS]},
                  {"procedures_run", c->procs_run},
                  {"call_sites", c->records[DD_CSS]},
                  {"contexts", c->records[DD_PD]},
                  {"edges", c->records[DD_CSD]},
                  {"coverage_points", c->points},
                  {"coverage_points_reached", c->points_reached},
                  {"cliques", c->cliques},
                  {"mutual_cliques", c->mutual_cliques},
                  {"largest_clique", c->largest_clique},
                  {"depth", c->depth},
                  {"branches", c->branches},
                  {"leaves", c->leaves},
                  {"string_bytes", c->string_bytes},
                  {"numbers", c->numbers},
                  {"number_bytes", c->number_bytes},
                  {"number_bytes_at_4", 4 * c->numbers},
                  {"number_bytes_at_8", 8 * c->numbers}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        set_count(object, counts[i].key, counts[i].value);
    }
    json_t *sites = json_object();
    for (dd_call_kind kind = DD_NORMAL; kind <= DD_CALLBACK; kind++) {
        set_count(sites, dd_call_kind_name(kind), c->sites[kind]);
    }
    json_object_set_new(object, "call_sites_by_kind", sites);
}

static void print_census_json(const input *in, const dd_census *c, bool valid)
{
    char *program = escaped(c->header.program);
    json_t *object = must(
        json_pack("{ss sb ss si ss sf sI so sf so so}", "file", shown(in->name), "valid", valid,
                  "program", program, "version", (int)c->header.version, "coverage",
                  coverage_names[dd_coverage_of(&c->header)], "seconds", run_seconds(&c->header),
                  "size", (json_int_t)in->bytes.size, "bytes", bytes_json(c), "bytes_per_node",
                  bytes_a_node(in, c), "heaviest_modules", heaviest_json(c->heaviest_modules),
                  "heaviest_procedures", heaviest_json(c->heaviest_procs)));
    free(program);
    add_counts_json(object, c);
    add_caveats_json(object, c->caveats);
    print_json_line(standard_output, object);
}

static exit_status stats_file(const arguments *args, const input *in)
{
    dd_census census;
    dd_findings findings;
    const dd_status status = dd_take_census(in->bytes, &census, &findings, &args->library);
    const bool valid = status == DD_OK && !is_damaged(in);
    if (census.header.version != 0) {
        (given(args, OPT_JSON) ? print_census_json : print_census)(in, &census, valid);
    }
    dd_census_free(&census);
    return conclude_despite_errors(in, status, &findings);
}

static exit_status stats(const arguments *args)
{
    return for_each_input_despite_damage(args, stats_file);
}

const command stats_command = {
    .name = "stats",
    .run = stats,
    .operands = "FILE",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(JSON) | OPT(ALLOW),
    .summary = "Count what a profile holds, and show where its bytes go.",
    .example = "deepdata stats Deep.data",
};
