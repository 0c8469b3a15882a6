/* A procrep that is made up from the input's hash is listed with each goal that was made, and gives
 * a profile of the same program the right source lines. */
#include "data/label.h"
#include "generators/made_up_procrep.h"
#include "oracles/read_back.h"

enum {
    FIRST_PROC = 2 /* The PS of the first body. The root's is 1. */
};

/* A goal's line starts with its offset. Returns whether the listing has one. */
static bool check_goal_listed(dd_bytes listing, const made_goal *goal)
{
    while (listing.size > 0) {
        const dd_bytes line = take_until(&listing, "\n");
        if (line.size > 0 && strtoull((const char *)line.data, NULL, 16) == goal->offset) {
            for (size_t i = 0; i < goal->mention_count; i++) {
                REQUIRE(dd_find(line, 0, goal->mentions[i]) < line.size);
            }
            REQUIRE(goal->line == 0 || has_number(line, goal->line));
            const size_t length = strlen(goal->path);
            REQUIRE(length == 0 || length > LEAST_KEPT || dd_find(line, 0, goal->path) < line.size);
            return true;
        }
    }
    return false;
}

static void check_listing(const made_procrep *made, dd_random *random)
{
    static const struct {
        const char *name;
        bool fits[MADE_UP_BODIES];
    } queries[] = {{NULL, {true, true}},   {NULL, {true, true}},         {"p/0", {true, true}},
                   {"m.p", {true, false}}, {"x.m.p/0-0", {false, true}}, {"p/1", {false, false}}};
    const uint32_t q = dd_below(random, DD_COUNT_OF(queries));
    const bool *fits = queries[q].fits;
    buffer listing = {0};
    REQUIRE(dd_list_procrep(bytes_of(made->file), queries[q].name, sink_into(&listing), NULL,
                            NULL) == (fits[0] || fits[1] ? DD_OK : DD_NOT_FOUND));
    for (size_t i = 0; i < MADE_UP_BODIES; i++) {
        for (size_t g = 0; g < made->bodies[i].goal_count; g++) {
            REQUIRE(check_goal_listed(bytes_of(listing), &made->bodies[i].goals[g]) == fits[i]);
        }
    }
    free(listing.data);
}

/* The root calls the first procedure, and each site of that calls a context of the second. Every
 * goal has a coverage point. */
typedef struct {
    dd_header header;
    buffer records;
    const made_goal *goal_of_site[2 * MOST_GOALS + 2];
    uint8_t slots[MADE_UP_BODIES][MOST_GOALS];
    size_t slot_counts[MADE_UP_BODIES];
} run;

/* Returns the record's id. Each table's are given out in order. */
static uint64_t add_record(run *r, dd_record record)
{
    record.id = ++r->header.sizes[record.kind];
    REQUIRE(dd_encode_record(&r->header, &record, (dd_padding){0}, sink_into(&r->records), NULL) ==
            DD_OK);
    return record.id;
}

static void add_proc(run *r, const made_body *body, size_t nth, dd_random *random)
{
    static const uint8_t kinds[] = {DD_HIGHER_ORDER, DD_METHOD, DD_SPECIAL}; /* From tag 15. */
    uint64_t sites[MOST_GOALS];
    dd_point points[MOST_GOALS];
    dd_ps ps = {
        .label = body->label, .file = dd_bytes_of("ps.m"), .sites = sites, .points = points};
    for (const made_goal *goal = body->goals; goal < body->goals + body->goal_count; goal++) {
        points[ps.point_count++] = (dd_point){dd_bytes_of(goal->path), dd_below(random, 2), 0};
        if (goal->tag >= 15 && goal->tag <= 17) {
            const dd_css css = {.kind = kinds[goal->tag - 15],
                                .line = goal->line,
                                .goal_path = dd_bytes_of(goal->path)};
            r->slots[nth][ps.site_count] = css.kind;
            sites[ps.site_count] = add_record(r, (dd_record){.kind = DD_CSS, .css = css});
            r->goal_of_site[sites[ps.site_count++]] = goal;
        }
    }
    r->slot_counts[nth] = ps.site_count;
    add_record(r, (dd_record){.kind = DD_PS, .ps = ps});
}

/* The callees must be the next contexts to be added. */
static void add_context(run *r, uint64_t ps, const uint8_t *slots, size_t slot_count, bool calls)
{
    dd_entry entries[MOST_GOALS];
    dd_pd pd = {.ps = ps, .slots = slots, .slot_count = slot_count, .entries = entries};
    for (; calls && pd.entry_count < slot_count; pd.entry_count++) {
        const dd_csd csd = {.callee = r->header.sizes[DD_CSD] + 2};
        entries[pd.entry_count] =
            (dd_entry){add_record(r, (dd_record){.kind = DD_CSD, .csd = csd}), pd.entry_count};
    }
    add_record(r, (dd_record){.kind = DD_PD, .pd = pd});
}

static buffer write_run(run *r, const made_procrep *made, dd_random *random)
{
    *r = (run){.header = {.version = dd_chance(random, 70) ? 8 : 9, .flags = 0x1108, .root = 1}};
    const uint64_t site = add_record(r, (dd_record){.kind = DD_CSS, .css = {.kind = DD_CALLBACK}});
    add_record(r, (dd_record){.kind = DD_PS,
                              .ps = {.label = dd_root_label(), .sites = &site, .site_count = 1}});
    for (size_t i = 0; i < MADE_UP_BODIES; i++) {
        add_proc(r, &made->bodies[i], i, random);
    }
    add_context(r, 1, &(uint8_t){DD_CALLBACK}, 1, true);
    add_context(r, FIRST_PROC, r->slots[0], r->slot_counts[0], true);
    for (size_t i = 0; i < r->slot_counts[0]; i++) {
        add_context(r, FIRST_PROC + 1, r->slots[1], r->slot_counts[1], false);
    }
    buffer file = {0};
    REQUIRE(dd_encode_header(&r->header, (dd_padding){0}, sink_into(&file), NULL) == DD_OK);
    append(&file, bytes_of(r->records));
    free(r->records.data);
    return file;
}

/* An entry has the first line within its goal, and a point after a goal has the last. */
static void check_points(const dd_procedure *p, const made_body *body)
{
    REQUIRE(p->point_count == body->goal_count);
    for (size_t i = 0; i < p->point_count; i++) {
        const made_goal *place = NULL;
        for (const made_goal *goal = body->goals + i; goal < body->goals + body->goals[i].end;
             goal++) {
            place =
                goal->line != 0 && (place == NULL || p->points[i].point.type == 0) ? goal : place;
        }
        const bool is_known = place != NULL && place->file[0] != '\0';
        REQUIRE(dd_is_text(p->points[i].file, is_known ? place->file : ""));
        REQUIRE(p->points[i].line == (is_known ? place->line : 0));
    }
}

static void check_sites(const run *r, const dd_site_calls *sites, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const made_goal *goal = r->goal_of_site[sites[i].site_id];
        if (goal != NULL) {
            const bool is_mended =
                r->header.version < DD_FORMAT_WITH_SITE_FILES && goal->file[0] != '\0';
            REQUIRE(dd_is_text(sites[i].file, is_mended ? goal->file : "ps.m") &&
                    sites[i].line == goal->line);
        }
    }
}

static void check_lines(const made_procrep *made, dd_random *random)
{
    run r;
    const buffer file = write_run(&r, made, random);
    const uint32_t body = r.slot_counts[0] > 0 && dd_chance(random, 40);
    dd_profile *profile = NULL;
    dd_procedure p;
    REQUIRE(dd_load(bytes_of(file), &profile, NULL, NULL) == DD_OK);
    REQUIRE(dd_examine_procedure(profile, FIRST_PROC + body, DD_COST_WORDS, &p, NULL) == DD_OK);
    REQUIRE(dd_add_source_lines(bytes_of(made->file), profile, &p, NULL, NULL) == DD_OK);
    check_points(&p, &made->bodies[body]);
    check_sites(&r, p.callers, p.caller_count);
    check_sites(&r, p.callees, p.callee_count);
    dd_procedure_free(&p);
    REQUIRE(dd_add_source_lines(bytes_of(made->file), profile, &p, NULL, NULL) == DD_BAD_ARGUMENT);
    dd_profile_free(profile);
    free(file.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static made_procrep made;
    dd_random random = {seed_from((dd_bytes){data, size})};
    make_up_procrep(&made, &random);
    check_listing(&made, &random);
    check_lines(&made, &random);
    free(made.file.data);
    return 0;
}
