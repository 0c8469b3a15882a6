/* Goal paths, escaped text, labels and their names, against plain definitions. */
#include <ctype.h>
#include <stdio.h>

#include "data/goal_path.h"
#include "data/label.h"
#include "data/origin.h"
#include "data/ports.h"
#include "generators/pieces.h"
#include "reference/rules.h"
#include "reference/shown.h"
#include "report/names.h"

enum {
    LONGEST_INPUT = 1000,
    MOST_SHOWN = 5 * LONGEST_INPUT
};

#define DECIMALS "0|1|9|10|00|01|09|205|999999999999999999|1000000000000000000||/|:"

/* The characters on both sides of each limit of UTF-8, and of each range that is escaped. */
#define CHARACTERS                                                                                 \
    "a|:|::|#|##[|\\|\x1f| "                                                                       \
    "|~|\x7f|\x80|\xbf|\xc0\x80|\xc1\xbf|\xc2\x80|\xc2\x9f|\xc2\xa0|\xdf\xbf|\xc2|\xc2\xc0|"       \
    "\xe0\x9f\xbf|\xe0\xa0\x80|\xe2\x80|\xe2\x80\xa7|\xe2\x80\xa8|\xe2\x80\xaf|\xe2\x81\xa5|"      \
    "\xe2\x81\xa9|\xe2\x81\xaa|"                                                                   \
    "\xe2\x81|\xa6|\xae|\xed\x9f\xbf|\xed\xa0\x80|\xed\xbf\xbf|\xee\x80\x80|\xef\xbf\xbf|"         \
    "\xf0\x8f\xbf\xbf|"                                                                            \
    "\xf0\x90\x80\x80|\xf4\x8f\xbf\xbf|\xf4\x90\x80\x80|\xf5\x80\x80\x80|\xff"

static ref_string string_of(dd_bytes bytes)
{
    return (ref_string){bytes.data, bytes.size};
}

static void check_goal_path(dd_bytes path)
{
    REQUIRE(dd_is_goal_path(path) == ref_is_goal_path(string_of(path)));
    REQUIRE(dd_leads_nowhere(path) == ref_take(&(ref_string){path.data, path.size}, "o0;"));
    dd_step step;
    for (dd_bytes rest = path; dd_take_step(&rest, &step); path = rest) {
        char text[48] = "";
        REQUIRE(path.data != NULL && path.size - rest.size < sizeof text);
        dd_put_bytes((uint8_t *)text, (dd_bytes){path.data, path.size - rest.size});
        const char *dash = strchr(text, '-');
        REQUIRE(strchr(text, ';') == text + strlen(text) - 1 && step.letter == (uint8_t)text[0]);
        REQUIRE(step.number == (text[1] == '!' ? 1 : strtoull(text + 1, NULL, 10)));
        REQUIRE(step.functors ==
                (dash == NULL || dash[1] == 'n' ? UINT64_MAX : strtoull(dash + 1, NULL, 10)));
    }
}

static void append_step(buffer *path, dd_random *random)
{
    const uint32_t form = dd_below(random, 3);
    append_piece(path, form == 0 ? "?|t|e|~|q|q!|r|=|a||x|t!" : form == 1 ? "c|d|o" : "s", random);
    if (form > 0) {
        append_piece(path, DECIMALS, random);
    }
    if (form > 1) {
        append_piece(path, "-|-|-|", random);
        append_piece(path, "na|na|n|" DECIMALS, random);
    }
    append_piece(path, ";|;|;|;|;|;|", random);
}

/* Each byte stands as itself or as \xNN, so none is lost. Letters and digits stay readable. */
static void require_spelling(const char *shown, dd_bytes text)
{
    dd_bytes rest = dd_bytes_of(shown);
    require_safe_text(rest, false);
    for (; text.size > 0; text = dd_after(text, 1)) {
        char escape[5];
        snprintf(escape, sizeof escape, "\\x%02x", text.data[0]);
        if (isalnum(text.data[0]) || dd_has_prefix(text, escape) ||
            !dd_strip_prefix(&rest, escape)) {
            REQUIRE(rest.size > 0 && rest.data[0] == text.data[0]);
            rest = dd_after(rest, 1);
        }
    }
    REQUIRE(rest.size == 0);
}

/* Text that does not fit loses less than one character or escape more than it must. */
static void require_cut_to_fit(const char *cut, size_t capacity, const char *whole)
{
    require_safe_text(dd_bytes_of(cut), false);
    REQUIRE(dd_has_prefix(dd_bytes_of(whole), cut));
    REQUIRE(strlen(whole) < capacity ? strcmp(cut, whole) == 0 : strlen(cut) + 4 >= capacity);
}

static void require_excerpt(const char *excerpt, const char *whole)
{
    require_safe_text(dd_bytes_of(excerpt), false);
    REQUIRE(is_whole_or_cut(dd_bytes_of(excerpt), dd_bytes_of(whole)));
}

static void check_text(dd_bytes text, size_t capacity)
{
    char whole[MOST_SHOWN];
    const size_t length = dd_escape(text, whole, sizeof whole);
    require_spelling(whole, text);
    require_excerpt(dd_excerpt_of(text).text, whole);
    require_excerpt(dd_name_from(text).text, whole);
    REQUIRE(dd_is_utf8(text) == ref_is_utf8(string_of(text)));
    char *cut = malloc(capacity);
    REQUIRE(cut != NULL && length == strlen(whole) && dd_escape(text, NULL, 0) == length);
    REQUIRE(dd_escape(text, cut, capacity) == length);
    require_cut_to_fit(cut, capacity, whole);

    /* Formatted text is cut between characters too, and nothing is added after the cut. */
    dd_text printed = dd_text_in(cut, capacity);
    dd_print(&printed, "%s", whole);
    REQUIRE(printed.length == length);
    dd_print(&printed, "%s", length + 1 >= capacity ? "more" : "");
    require_cut_to_fit(cut, capacity, whole);
    free(cut);
}

static ref_label label_of(const dd_label *l)
{
    return (ref_label){l->kind,
                       string_of(l->type_name),
                       string_of(l->module),
                       string_of(l->def_module),
                       string_of(l->name),
                       l->arity,
                       l->mode};
}

static void check_name(const dd_label *label, size_t capacity)
{
    const ref_label plain = label_of(label);
    const ref_shown expected = ref_show_label(&plain);
    char whole[MOST_SHOWN];
    const size_t length = dd_label_name(label, whole, sizeof whole);
    require_spelling(whole, (dd_bytes){(const uint8_t *)expected.text, expected.length});
    require_excerpt(dd_label_excerpt(label).text, whole);
    require_excerpt(dd_name_of(label).text, whole);
    REQUIRE(dd_has_sound_name(label) == ref_name_ok(&plain));
    char *cut = malloc(capacity);
    REQUIRE(cut != NULL && length == strlen(whole) && dd_label_name(label, NULL, 0) == length);
    REQUIRE(dd_label_name(label, cut, capacity) == length);
    require_cut_to_fit(cut, capacity, whole);
    free(cut);
}

static void check_made_up_name(dd_bytes text, dd_random *random)
{
    buffer name = {0};
    append_piece(&name,
                 "|TypeSpecOf__|TypeSpecOf__pred__|TypeSpecOf__func__|TypeSpecOf__pred_or_func__|"
                 "IntroducedFrom__pred__|IntroducedFrom__func__|IntroducedFrom__pred_or_func__|"
                 "__Unify__|__Compare__|__CompareRep__|__Index__|__Initialise__",
                 random);
    append_pieces(&name, "_|__|__|__[|]|[|a|12|\x01|\xc3\xa9", dd_chance(random, 75) ? 7 : 0,
                  random);
    append(&name, dd_slice(text, 0, dd_chance(random, 25) ? text.size : 0));
    const dd_bytes start = dd_slice(text, 0, dd_min(text.size, 3));
    check_name(&(dd_label){(uint8_t)dd_below(random, 3), dd_after(start, start.size / 2), start,
                           text, bytes_of(name), dd_below(random, 12), dd_below(random, 3)},
               1 + dd_below(random, dd_chance(random, 50) ? 40 : 1000));
    free(name.data);
}

/* However the compiler's wrappings nest, the name inside them comes back. */
static void check_origin(dd_bytes text, dd_random *random)
{
    static const char *const wrappings[][2] = {{"", "__ho12"},
                                               {"UnusedArgs__func__", "__[1, 2]_0"},
                                               {"loop_inv__pred__", "__54__1_0"},
                                               {"tupling__pred__", "__5__2_1"},
                                               {"untupling__func__", "__5__2_1"},
                                               {"AccFrom__pred__", "__9__0"},
                                               {"DeforestationIn__pred__", "__9__3"},
                                               {"LCMC__func__", "__1"},
                                               {"TypeSpecOf__pred_or_func__", "__[T = int]_0_1"}};
    static const char *const originals[] = {"f", "a__b_2", "lambda_lift_2", "lambda2_a_b_m_7",
                                            "IntroducedFrom__pred__f__7__2"};
    const size_t chosen = dd_below(random, DD_COUNT_OF(originals));
    const uint32_t depth = dd_below(random, 5);
    buffer name = {0};
    append(&name, dd_bytes_of(originals[chosen]));
    for (uint32_t i = 0; i < depth; i++) {
        const char *const *wrapping = wrappings[dd_below(random, DD_COUNT_OF(wrappings))];
        buffer wrapped = {0};
        append(&wrapped, dd_bytes_of(wrapping[0]));
        append(&wrapped, bytes_of(name));
        append(&wrapped, dd_bytes_of(wrapping[1]));
        free(name.data);
        name = wrapped;
    }
    dd_origin origin = dd_origin_of(&(dd_label){.name = bytes_of(name)});
    REQUIRE(dd_is_text(origin.original, originals[chosen]) && origin.is_copy == (depth > 0));
    REQUIRE(chosen < 3 ? origin.lambda == DD_NO_LAMBDA : origin.line == 7 && origin.nth == 2);
    name.size = dd_below(random, (uint32_t)name.size);
    append(&name, text);
    origin = dd_origin_of(&(dd_label){.name = bytes_of(name)});
    REQUIRE(dd_is_made_up(&origin) == (origin.source.size < name.size));
    free(name.data);
}

/* A label that a rule names, or one that differs from it in a field or two. */
static dd_label notable_label(dd_random *random)
{
    static const struct {
        const char *module, *name;
        uint8_t kind, arity, mode;
    } labels[] = {{"Mercury runtime", "Mercury runtime", 0, 0, 0},
                  {"exception", "builtin_catch", 0, 3, 4},
                  {"exception", "builtin_catch", 0, 3, 5},
                  {"builtin", "unify_tuple", 0, 2, 0},
                  {"builtin", "compare_tuple", 0, 3, 0},
                  {"builtin", "compare_rep_tuple", 0, 3, 0},
                  {"m", "__Unify__", 2, 1, 3},
                  {"m", "__Compare__", 2, 4, 6},
                  {"m", "__Index__", 2, 0, 0},
                  {"lost+found", "p", 1, 0, 0}};
    size_t from[6];
    const uint32_t usual = dd_below(random, DD_COUNT_OF(labels));
    for (size_t i = 0; i < DD_COUNT_OF(from); i++) {
        from[i] = dd_chance(random, 85) ? usual : dd_below(random, DD_COUNT_OF(labels));
    }
    return (dd_label){.kind = labels[from[0]].kind,
                      .module = dd_bytes_of(labels[from[1]].module),
                      .def_module = dd_bytes_of(labels[from[2]].module),
                      .name = dd_bytes_of(labels[from[3]].name),
                      .arity = labels[from[4]].arity,
                      .mode = labels[from[5]].mode};
}

/* The two exceptions under "The numbers" in spec/rules.md, on counters that are small or about to
 * wrap. */
static void check_counting(const dd_label *label, dd_random *random)
{
    const ref_label callee = label_of(label);
    const uint8_t slot = (uint8_t)dd_below(random, DD_CALLBACK + 1);
    uint64_t counters[DD_COUNTER_COUNT];
    ref_csd csd = {0};
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        csd.counters[i] = counters[i] = dd_below(random, 3) - dd_chance(random, 10);
    }
    const bool is_ordinary = ref_ports_match(&csd) ||
                             (slot == CALL_HIGHER_ORDER && ref_is_exempt_closure(&callee, &csd));
    const bool is_catch = !is_ordinary && ref_is_exempt_catch(&callee, &csd);
    const dd_counting counting = dd_counting_of(label, slot);
    REQUIRE(dd_ports_fit(counters, counting) == (is_ordinary || is_catch));
    REQUIRE(dd_calls(counters, counting) ==
            (is_catch ? (int64_t)counters[CALL_SEQS] : ref_port_sum(&csd)));
    REQUIRE(dd_wrap_is_proved(counters) ==
            (ref_port_sum(&csd) == (int64_t)(TWO_TO_THE_32 + counters[CALL_SEQS]) ||
             ref_port_sum(&csd) == (int64_t)(2 * TWO_TO_THE_32 + counters[CALL_SEQS])));
    REQUIRE(dd_is_root_label(label) == ref_is_root_label(&callee));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, dd_min(size, LONGEST_INPUT)};
    dd_random random = {seed_from(input)};
    buffer path = {0};
    for (uint32_t steps = 1 + dd_below(&random, 2); steps > 0; steps--) {
        append_step(&path, &random);
    }
    check_goal_path(input);
    check_goal_path(bytes_of(path));
    free(path.data);
    buffer text = {0};
    append_pieces(&text, CHARACTERS, dd_chance(&random, 70) ? 3 : 30, &random);
    check_text(input, 1 + dd_below(&random, 200));
    check_text(bytes_of(text), 1 + dd_below(&random, 20));
    free(text.data);
    check_made_up_name(input, &random);
    check_origin(input, &random);
    for (int i = 0; i < 16; i++) {
        const dd_label label = notable_label(&random);
        check_counting(&label, &random);
    }
    return 0;
}
