/* Checks folded stacks and pprof's samples, by the rules of docs/exports.md. */
#include "oracles/read_back.h"
#include "oracles/reports.h"

enum {
    MOST_FRAMES = 2 * MOST_IDS
};

/* A context, or the clique that it heads. */
typedef struct {
    size_t context;
    bool is_clique;
    size_t site; /* Of the call to the next frame, or 0. */
} frame;

typedef struct {
    const figures *f;
    uint32_t depth;
    bool is_cut;
    dd_cost costs[MOST_IDS][2]; /* By the last frame of a stack. One that was found is cleared. */
} stacks;

/* The frames of a context, from itself up to the root. Returns their number. */
static size_t frames_of(const figures *f, size_t context, frame *frames)
{
    size_t count = 0;
    for (size_t site = 0; context != 0; context = f->contexts[context].caller) {
        frames[count++] = (frame){context, false, site};
        if (f->contexts[context].clique_size > 1) {
            frames[count++] = (frame){f->contexts[context].head, true, 0};
        }
        site = f->contexts[context].site;
    }
    return count;
}

static void require_deepest(const report_trial *t)
{
    frame frames[MOST_FRAMES];
    size_t right[DD_METRIC_COUNT] = {0};
    uint32_t deepest[DD_METRIC_COUNT] = {9, 9, 9, 9};
    for (size_t id = 1; id <= t->right->context_count; id++) {
        const size_t count = frames_of(t->right, id, frames);
        for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
            right[m] = dd_max(right[m], t->right->contexts[id].own.of[m] > 0 ? count : 0);
        }
    }
    REQUIRE(dd_deepest_stacks(t->profile, deepest, t->options) == DD_OK);
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        REQUIRE(deepest[m] == right[m]);
    }
}

static void expect_stacks(stacks *s, const report_trial *t)
{
    frame frames[MOST_FRAMES];
    *s = (stacks){.f = t->right, .depth = UINT32_MAX};
    if (dd_chance(t->random, 60)) {
        s->depth = dd_chance(t->random, 3) ? 0 : 1 + dd_below(t->random, 8);
    }
    for (size_t id = 1; s->depth > 0 && id <= s->f->context_count; id++) {
        const size_t count = frames_of(s->f, id, frames);
        const size_t dropped = count - dd_min(count, s->depth);
        const dd_cost own = s->f->contexts[id].own;
        add_cost(&s->costs[frames[dropped].context][frames[dropped].is_clique], own);
        s->is_cut |= dropped > 0 && !same_cost(own, (dd_cost){{0}});
    }
}

/* Whether something that was read back is this stack, whose innermost frame is first. */
typedef bool stack_test(const figures *f, const frame *frames, size_t count, const void *read);

/* Returns the cost of a stack that is still due and fits what was read, or NULL. */
static dd_cost *find_stack(stacks *s, bool (*fits)(dd_cost, const void *), stack_test *is_stack,
                           const void *read)
{
    frame frames[MOST_FRAMES];
    for (size_t id = 1; id <= s->f->context_count; id++) {
        for (size_t is_clique = 0; is_clique <= 1; is_clique++) {
            dd_cost *cost = &s->costs[id][is_clique];
            if (!same_cost(*cost, (dd_cost){{0}}) && fits(*cost, read) &&
                is_stack(s->f, frames + is_clique, frames_of(s->f, id, frames) - is_clique, read)) {
                return cost;
            }
        }
    }
    return NULL;
}

static shown_name name_of_frame(const figures *f, frame at)
{
    return name_of_function(f, f->contexts[at.context].proc, at.is_clique);
}

/* Folded stacks */

typedef struct {
    dd_bytes frames;
    dd_metric metric;
    uint64_t cost;
} folded_line;

static bool take_folded_name(dd_bytes *rest, const char *name)
{
    const char *space = strrchr(name, ' ');
    const bool ends_in_number =
        space != NULL && strspn(space + 1, ".0123456789") == strlen(space + 1);
    bool same = true;
    for (const char *at = name; same && *at != '\0'; at++) {
        const char itself[] = {*at, '\0'};
        same = dd_strip_prefix(rest, *at == ';'                      ? "\\x3b"
                                     : at == space && ends_in_number ? "_"
                                                                     : itself);
    }
    return same;
}

static bool has_folded_cost(dd_cost cost, const void *read)
{
    const folded_line *line = read;
    return cost.of[line->metric] == line->cost;
}

static bool is_folded_stack(const figures *f, const frame *frames, size_t count, const void *read)
{
    dd_bytes rest = ((const folded_line *)read)->frames;
    bool same = true;
    while (same && count-- > 0) {
        same = take_folded_name(&rest, name_of_frame(f, frames[count]).text) &&
               (count == 0 ? rest.size == 0 : dd_strip_prefix(&rest, ";"));
    }
    return same;
}

static void require_folded_line(stacks *s, dd_metric metric, dd_bytes text)
{
    size_t space = text.size;
    do {
        REQUIRE(space-- > 0);
    } while (text.data[space] != ' ');
    dd_bytes number = dd_after(text, space + 1);
    const folded_line line = {dd_slice(text, 0, space), metric, take_number(&number)};
    dd_cost *due = find_stack(s, has_folded_cost, is_folded_stack, &line);
    REQUIRE(number.size == 0 && line.cost > 0 && due != NULL);
    *due = (dd_cost){{0}};
}

void check_folded(const report_trial *t)
{
    stacks s;
    expect_stacks(&s, t);
    const dd_metric metric = any_metric_or_none(t);
    const bool refused = metric == DD_METRIC_COUNT || s.depth == 0;
    buffer out = {0};
    REQUIRE(dd_export_folded(t->profile, metric, s.depth, sink_into(&out), t->options) ==
            (refused ? DD_BAD_ARGUMENT : DD_OK));
    REQUIRE(!refused || out.size == 0);
    for (dd_bytes rest = bytes_of(out); !refused && rest.size > 0;) {
        require_folded_line(&s, metric, take_until(&rest, "\n"));
    }
    for (size_t id = 1; !refused && id <= s.f->context_count; id++) {
        REQUIRE(s.costs[id][0].of[metric] == 0 && s.costs[id][1].of[metric] == 0);
    }
    free(out.data);
    require_deepest(t);
}

/* pprof. The numbers of the fields are those of its profile.proto. */

enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    COMMENT = 13,
    DEFAULT_SAMPLE_TYPE,
    TAGS
};

typedef struct {
    uint64_t tag;
    uint64_t number;
    dd_bytes bytes; /* Null for a number. */
} field;

/* A message in which no field repeats, by tag. */
typedef struct {
    field of[TAGS];
} message;

typedef struct {
    field *items;
    size_t count;
} field_list;

typedef struct {
    field_list fields[TAGS]; /* Of the whole profile. */
    bool has_clock;
    uint64_t ticks_per_second;
    dd_bytes locations; /* Of the sample in hand, like the next. */
    dd_cost values;
} pprof;

static uint64_t take_varint(dd_bytes *rest)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        REQUIRE(rest->size > 0 && shift < 64);
        const uint8_t byte = rest->data[0];
        *rest = dd_after(*rest, 1);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

static field take_field(dd_bytes *rest)
{
    const uint64_t key = take_varint(rest);
    field taken = {.tag = key / 8, .number = take_varint(rest)};
    REQUIRE(taken.tag > 0 && taken.tag < TAGS);
    if (key % 8 != 0) {
        REQUIRE(key % 8 == 2 && taken.number <= rest->size);
        taken.bytes = dd_slice(*rest, 0, (size_t)taken.number);
        *rest = dd_after(*rest, taken.bytes.size);
    }
    return taken;
}

static message message_in(field outer)
{
    message m = {0};
    REQUIRE(outer.bytes.data != NULL);
    for (dd_bytes rest = outer.bytes; rest.size > 0;) {
        const field taken = take_field(&rest);
        REQUIRE(m.of[taken.tag].tag == 0);
        m.of[taken.tag] = taken;
    }
    return m;
}

static void read_fields(pprof *p, figures *f, dd_bytes whole)
{
    size_t counts[TAGS] = {0};
    for (dd_bytes rest = whole; rest.size > 0;) {
        counts[take_field(&rest).tag]++;
    }
    for (size_t tag = 0; tag < TAGS; tag++) {
        p->fields[tag].items = scratch(f, counts[tag], sizeof(field));
    }
    for (dd_bytes rest = whole; rest.size > 0;) {
        const field taken = take_field(&rest);
        field_list *list = &p->fields[taken.tag];
        list->items[list->count++] = taken;
    }
}

/* A location's or a function's id, which is its first field, takes the place of its length. */
static void index_by_id(field_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        list.items[i].number = message_in(list.items[i]).of[1].number;
        for (size_t other = 0; other < i; other++) {
            REQUIRE(list.items[other].number != list.items[i].number);
        }
    }
}

static message with_id(field_list list, uint64_t id)
{
    size_t i = 0;
    while (i < list.count && list.items[i].number != id) {
        i++;
    }
    REQUIRE(id != 0 && i < list.count);
    return message_in(list.items[i]);
}

static dd_bytes string_at(const pprof *p, field index)
{
    REQUIRE(index.bytes.data == NULL && index.number < p->fields[STRING].count);
    return p->fields[STRING].items[index.number].bytes;
}

static bool is_location(const pprof *p, uint64_t id, const figures *f, frame at)
{
    const message location = with_id(p->fields[LOCATION], id);
    const message line = message_in(location.of[4]);
    const message function = with_id(p->fields[FUNCTION], line.of[1].number);
    dd_bytes name = string_at(p, function.of[2]);
    TAKE(&name, " ");
    REQUIRE(location.of[2].number == 1 && string_at(p, function.of[3]).size == 0);
    const proc_figures *proc = &f->procs[at.is_clique ? 0 : f->contexts[at.context].proc];
    const dd_bytes file = at.site != 0 ? f->sites[at.site].file : proc->file;
    return line.of[2].number == (at.site != 0 ? f->sites[at.site].css.line : proc->line) &&
           function.of[5].number == (dd_same_bytes(file, proc->file) ? proc->line : 0) &&
           dd_is_text(name, name_of_frame(f, at).text) &&
           dd_is_text(string_at(p, function.of[4]), shown_string(file).text);
}

static bool has_sample_cost(dd_cost cost, const void *read)
{
    const pprof *p = read;
    if (p->has_clock) {
        const double exact = (double)cost.of[DD_COST_QUANTA] * 5e9 / (double)p->ticks_per_second;
        const double error = (double)p->values.of[DD_COST_QUANTA] - exact;
        const double allowed = 0.5 + exact * 1e-15;
        if (error > allowed || error < -allowed) {
            return false;
        }
        cost.of[DD_COST_QUANTA] = p->values.of[DD_COST_QUANTA];
    }
    return same_cost(cost, p->values);
}

static bool is_sample_stack(const figures *f, const frame *frames, size_t count, const void *read)
{
    const pprof *p = read;
    dd_bytes rest = p->locations;
    bool same = true;
    for (size_t i = 0; same && i < count; i++) {
        same = rest.size > 0 && is_location(p, take_varint(&rest), f, frames[i]);
    }
    return same && rest.size == 0;
}

static void require_samples(pprof *p, stacks *s)
{
    for (size_t i = 0; i < p->fields[SAMPLE].count; i++) {
        const message sample = message_in(p->fields[SAMPLE].items[i]);
        dd_bytes values = sample.of[2].bytes;
        p->locations = sample.of[1].bytes;
        for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
            p->values.of[m] = take_varint(&values);
        }
        dd_cost *due = find_stack(s, has_sample_cost, is_sample_stack, p);
        REQUIRE(values.size == 0 && due != NULL);
        *due = (dd_cost){{0}};
    }
    for (size_t id = 1; id <= s->f->context_count; id++) {
        REQUIRE(same_cost(s->costs[id][0], (dd_cost){{0}}) &&
                same_cost(s->costs[id][1], (dd_cost){{0}}));
    }
}

/* Quanta become time at any ordinary rate and length of run, and never without a rate. */
static void read_clock(pprof *p, const figures *f)
{
    REQUIRE(p->fields[SAMPLE_TYPE].count == DD_METRIC_COUNT);
    const message type = message_in(p->fields[SAMPLE_TYPE].items[DD_COST_QUANTA]);
    p->has_clock = dd_is_text(string_at(p, type.of[2]), "nanoseconds");
    REQUIRE(p->has_clock ? p->ticks_per_second > 0
                         : p->ticks_per_second < 60 || p->ticks_per_second > 1000 ||
                               f->whole.of[DD_COST_QUANTA] > UINT32_MAX);
}

static void require_types_and_mapping(const pprof *p, const figures *f, dd_metric shown)
{
    REQUIRE(string_at(p, (field){0}).size == 0);
    REQUIRE(p->fields[DEFAULT_SAMPLE_TYPE].count == 1 && p->fields[MAPPING].count == 1);
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        const message type = message_in(p->fields[SAMPLE_TYPE].items[m]);
        const bool is_time = m == DD_COST_QUANTA && p->has_clock;
        REQUIRE(dd_is_text(string_at(p, type.of[1]), is_time ? "time" : name_of_metric(m)));
        REQUIRE(dd_is_text(string_at(p, type.of[2]), is_time ? "nanoseconds" : "count"));
        REQUIRE((type.of[1].number == p->fields[DEFAULT_SAMPLE_TYPE].items[0].number) ==
                (m == shown));
    }
    const message mapping = message_in(p->fields[MAPPING].items[0]);
    REQUIRE(dd_is_text(string_at(p, mapping.of[5]), shown_string(bytes_in(f->model.program)).text));
    for (size_t tag = 1; tag < TAGS; tag++) { /* The id is 1, and four flags are set. */
        REQUIRE(tag == 5 || mapping.of[tag].number == (tag == 1 || (tag >= 7 && tag <= 10)));
    }
}

static void require_comments(const pprof *p, const stacks *s)
{
    char caveats[DD_CAVEAT_CAPACITY];
    dd_caveat_text(&s->f->caveats, DD_METRIC_COUNT, caveats, sizeof caveats);
    const field_list comments = p->fields[COMMENT];
    size_t i = 0;
    for (dd_bytes rest = dd_bytes_of(caveats); rest.size > 0; i++) {
        REQUIRE(i < comments.count);
        REQUIRE(dd_same_bytes(string_at(p, comments.items[i]), take_until(&rest, "\n")));
    }
    REQUIRE(comments.count == i + s->is_cut);
    REQUIRE(!s->is_cut || has_number(string_at(p, comments.items[i]), s->depth));
}

void check_pprof(const report_trial *t)
{
    stacks s;
    expect_stacks(&s, t);
    const dd_metric shown = any_metric_or_none(t);
    const bool refused = shown == DD_METRIC_COUNT || s.depth == 0;
    buffer out = {0};
    REQUIRE(dd_export_pprof(t->profile, shown, s.depth, sink_into(&out), t->options) ==
            (refused ? DD_BAD_ARGUMENT : DD_OK));
    REQUIRE(refused == (out.size == 0));
    if (!refused) {
        pprof p = {.ticks_per_second = s.f->model.ticks_per_second};
        read_fields(&p, t->right, bytes_of(out));
        index_by_id(p.fields[LOCATION]);
        index_by_id(p.fields[FUNCTION]);
        read_clock(&p, s.f);
        require_types_and_mapping(&p, s.f, shown);
        require_comments(&p, &s);
        require_samples(&p, &s);
    }
    free(out.data);
}
