/* The procedures of two builds are paired as docs/reports.md says. The target makes up both builds
 * from the input's hash, so it knows each procedure's family and line without parsing a name. */
#include <stdio.h>

#include "data/label.h"
#include "made_up.h"
#include "reference/reference.h"

enum {
    FAMILIES = 7,
    MOST_MEMBERS = 5,
    MOST_PROCS = FAMILIES * MOST_MEMBERS,
    UNPAIRED = -1
};

typedef enum {
    LAMBDAS,
    SPECIALISATIONS,
    ORDINARY,
    PLACEHOLDERS
} family_kind;

static const struct {
    family_kind kind;
    const char *module, *name;
} families[FAMILIES] = {{LAMBDAS, "a", "f"},
                        {LAMBDAS, "a", "g"},
                        {LAMBDAS, "b", "f"},
                        {ORDINARY, "a", "f"},
                        {SPECIALISATIONS, "a", "T"},
                        {SPECIALISATIONS, "a", "U"},
                        {PLACEHOLDERS, "lost+found", "placeholder_1"}};

/* Each family's members stand together, in the order of their lines and then of their names. */
typedef struct {
    dd_label labels[MOST_PROCS];
    char names[MOST_PROCS][64];
    int places[MOST_PROCS]; /* A lambda's line, or a specialisation's number. */
    int first[FAMILIES + 1];
    int count;
} build;

typedef struct {
    build before, after;
    int partner[MOST_PROCS]; /* By index in `before`. Cleared once the pair is reported. */
    int roots;
} trial;

static void add_member(build *b, size_t family, int place, dd_random *random)
{
    const dd_bytes module = dd_bytes_of(families[family].module);
    dd_label *label = &b->labels[b->count];
    char *name = b->names[b->count];
    *label = (dd_label){.module = module, .def_module = module};
    if (families[family].kind == LAMBDAS) {
        snprintf(name, sizeof b->names[0], "IntroducedFrom__pred__%s__%d__%d",
                 families[family].name, place, b->count - b->first[family]);
        label->arity = dd_below(random, 3);
        label->mode = dd_below(random, 2);
    } else if (families[family].kind == SPECIALISATIONS) {
        snprintf(name, sizeof b->names[0], "TypeSpecOf__pred__f__[%s = int]_%03d",
                 families[family].name, place);
    } else {
        snprintf(name, sizeof b->names[0], "%s", families[family].name);
    }
    label->name = dd_bytes_of(name);
    b->places[b->count++] = place;
}

/* An edit drops and adds some members, and moves the lines from some point on. */
static void add_family(trial *t, size_t family, dd_random *random)
{
    const family_kind kind = families[family].kind;
    const uint32_t most = kind == LAMBDAS || kind == SPECIALISATIONS ? MOST_MEMBERS : 1;
    int place = 1 + (int)dd_below(random, 110);
    int shift = 0;
    for (uint32_t i = dd_below(random, most + 1); i > 0; i--) {
        place += (kind != LAMBDAS) + (int)dd_below(random, 4);
        shift += dd_chance(random, 25) ? (int)dd_below(random, 5) : 0;
        if (dd_chance(random, 80)) {
            add_member(&t->before, family, place, random);
        }
        if (dd_chance(random, 80)) {
            add_member(&t->after, family, place + shift, random);
        }
    }
    t->before.first[family + 1] = t->before.count;
    t->after.first[family + 1] = t->after.count;
}

/* Pairs those whose places differ by `shift`, and returns their number. */
static int pair_by_shift(trial *t, size_t family, int shift)
{
    bool taken[MOST_PROCS] = {false};
    int pairs = 0;
    for (int i = t->before.first[family]; i < t->before.first[family + 1]; i++) {
        t->partner[i] = UNPAIRED;
        for (int j = t->after.first[family]; j < t->after.first[family + 1]; j++) {
            if (t->partner[i] == UNPAIRED && !taken[j] &&
                t->after.places[j] == t->before.places[i] + shift) {
                taken[j] = true;
                t->partner[i] = j;
                pairs++;
            }
        }
    }
    return pairs;
}

/* The first or the last lambdas suggest a shift, which counts if it beats both the other and none.
 */
static void pair_family(trial *t, size_t family)
{
    const int earlier = t->before.first[family];
    const int later = t->after.first[family];
    const int old_count = t->before.first[family + 1] - earlier;
    const int new_count = t->after.first[family + 1] - later;
    const family_kind kind = families[family].kind;
    if (old_count == new_count || new_count == 0 || old_count == 0) {
        for (int i = 0; i < old_count; i++) {
            t->partner[earlier + i] = new_count > 0 && kind != PLACEHOLDERS ? later + i : UNPAIRED;
        }
        return;
    }
    const int of_first = t->after.places[later] - t->before.places[earlier];
    const int of_last =
        t->after.places[later + new_count - 1] - t->before.places[earlier + old_count - 1];
    const int by_first = pair_by_shift(t, family, of_first);
    const int by_last = pair_by_shift(t, family, of_last);
    const int by_none = pair_by_shift(t, family, 0);
    if (kind == LAMBDAS && by_first > by_none && (by_first > by_last || of_first == of_last)) {
        pair_by_shift(t, family, of_first);
    } else if (kind == LAMBDAS && by_last > by_none && by_last > by_first) {
        pair_by_shift(t, family, of_last);
    }
}

static int index_of(const build *b, const dd_label *label)
{
    int i = 0;
    while (i < b->count && dd_compare_labels(&b->labels[i], label) != 0) {
        i++;
    }
    REQUIRE(i < b->count);
    return i;
}

static void check_pair(void *context, const dd_label *before, const dd_label *after)
{
    trial *t = context;
    if (dd_is_root_label(before) && dd_is_root_label(after)) {
        t->roots++;
        return;
    }
    int *partner = &t->partner[index_of(&t->before, before)];
    REQUIRE(*partner == index_of(&t->after, after));
    *partner = UNPAIRED;
}

static dd_profile *load_shuffled(const build *b, buffer *file, dd_random *random)
{
    dd_label labels[MOST_PROCS] = {{0}};
    for (int i = 0; i < b->count; i++) {
        const uint32_t other = dd_below(random, (uint32_t)i + 1);
        labels[i] = labels[other];
        labels[other] = b->labels[i];
    }
    dd_profile *profile = NULL;
    *file = made_up_program(labels, (size_t)b->count);
    REQUIRE(dd_load(bytes_of(*file), &profile, NULL, NULL) == DD_OK);
    return profile;
}

static void check_itself(void *context, const dd_label *before, const dd_label *after)
{
    (void)context;
    REQUIRE(before == after && !dd_is_placeholder(before));
}

/* Whatever its names, each procedure of a profile is paired with itself. */
static void check_input(dd_bytes input, const dd_options *options)
{
    dd_profile *profile = NULL;
    if (reference_check(input.data, input.size).valid) {
        REQUIRE(dd_load(input, &profile, NULL, NULL) == DD_OK);
        REQUIRE(dd_match_builds(profile, profile, check_itself, NULL, options) == DD_OK);
    }
    dd_profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dd_random random = {seed_from((dd_bytes){data, size})};
    trial t = {.roots = 0};
    for (size_t family = 0; family < FAMILIES; family++) {
        add_family(&t, family, &random);
        pair_family(&t, family);
    }
    buffer files[2];
    dd_profile *before = load_shuffled(&t.before, &files[0], &random);
    dd_profile *after = load_shuffled(&t.after, &files[1], &random);
    meter m;
    start_meter(&m, size);
    REQUIRE(dd_match_builds(before, after, check_pair, &t, &m.options) == DD_OK && t.roots == 1);
    for (int i = 0; i < t.before.count; i++) {
        REQUIRE(t.partner[i] == UNPAIRED);
    }
    check_input((dd_bytes){data, size}, &m.options);
    stop_meter(&m);
    dd_profile_free(before);
    dd_profile_free(after);
    free(files[0].data);
    free(files[1].data);
    return 0;
}
