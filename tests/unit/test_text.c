/* Names, goal paths and escaping. */
#include <string.h>

#include "data/goal_path.h"
#include "data/label.h"
#include "support.h"

TEST(names_are_shown_as_mercury_shows_them)
{
    static const struct {
        uint8_t kind;
        const char *name;
        uint64_t mode;
        const char *shown;
    } cases[] = {
        {DD_PREDICATE, "map", 0, "m.map/3-0"},
        {DD_FUNCTION, "\\/", 2, "m.\\//3+1-2"},
        {DD_PREDICATE, "TypeSpecOf__pred__sort__[T = int]_0_1", 0, "m.sort/3-0 [T = int]"},
        {DD_FUNCTION, "TypeSpecOf__pred_or_func__a__b__[K", 1, "m.a__b/3+1-1 [K]"},
        {DD_PREDICATE, "TypeSpecOf__func__plain", 0, "m.TypeSpecOf__func__plain/3-0"},
        {DD_PREDICATE, "IntroducedFrom__pred__a__b__12__1", 0, "m.a__b lambda line 12/3"},
        {DD_FUNCTION, "IntroducedFrom__func__x__7", 0, "m. lambda line x/3+1"},
        {DD_PREDICATE, "IntroducedFrom__pred__a___9__1", 0, "m.a lambda line _9/3"},
        {DD_PREDICATE, "IntroducedFrom__pred__a__", 0, "m.IntroducedFrom__pred__a__/3-0"},
        {DD_COMPILER_MADE, "__Unify__", 0, "Unify for m.t/3"},
        {DD_COMPILER_MADE, "__CompareRep__", 2, "CompareRep for m.t/3 mode 2"},
        {DD_COMPILER_MADE, "__Index__", 0, "Index for m.t/3"},
        {DD_PREDICATE, "a\n\033[2J", 0, "m.a\\x0a\\x1b[2J/3-0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const dd_label label = {cases[i].kind,   text_bytes("t"),           text_bytes("m"),
                                text_bytes("d"), text_bytes(cases[i].name), 3,
                                cases[i].mode};
        char shown[80];
        assert_int_equal(dd_label_name(&label, shown, sizeof shown), strlen(cases[i].shown));
        assert_string_equal(shown, cases[i].shown);
        assert_true(dd_has_sound_name(&label));
    }
}

TEST(goal_paths_are_spelled_as_the_compiler_spells_them)
{
    const char *const good[] = {"", "c1;d20;o3;", "s1-2;s3-na;", "?;t;e;~;q;q!;r;=;a;", "c0;"};
    const char *const bad[] = {
        ";",    "c1",   "c;",    "c01;", "c+1;", "c1;;", "s1;",
        "s-2;", "s1-;", "s1-n;", "q?;",  "t1;",  "f;",   "c1234567890123456789;"};
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(dd_is_goal_path(text_bytes(good[i])));
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(dd_is_goal_path(text_bytes(bad[i])));
    }
    assert_false(dd_is_goal_path((dd_bytes){(const uint8_t *)"\0;", 2}));
}

TEST(only_harmless_utf8_is_left_unescaped)
{
    static const char *const cases[][2] = {
        {"é€\xf0\x9f\x98\x80", "é€\xf0\x9f\x98\x80"},
        {"\x7f\xc2\x9b", "\\x7f\\xc2\\x9b"},
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},
        {"\xc0\xaf", "\\xc0\\xaf"},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"},
        {"\xef\xbf\xbe\xef\xbf\xbf", "\\xef\\xbf\\xbe\\xef\\xbf\\xbf"},
        {"a###[b]##vso[c]##d", "a#\\x23#[b]\\x23#vso[c]##d"},
        {" \xc2\xa0::error::x", " \xc2\xa0\\x3a:error::x"},
        {"::", "::"},
        {"a::b::c", "a::b::c"},
        {"\xe2\x82", "\\xe2\\x82"},
        {"\xe2z\xff", "\\xe2z\\xff"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char shown[40];
        dd_escape(text_bytes(cases[i][0]), shown, sizeof shown);
        assert_string_equal(shown, cases[i][1]);
    }
}

TEST(text_is_cut_between_characters)
{
    char small[5];
    assert_int_equal(dd_escape(text_bytes("ab€c"), small, sizeof small), 6);
    assert_string_equal(small, "ab");
    dd_text text = dd_text_in(small, sizeof small);
    dd_print(&text, "%s", "ab€c");
    assert_string_equal(small, "ab");
    uint8_t wall[500];
    memset(wall, 'x', sizeof wall);
    const dd_excerpt excerpt = dd_excerpt_of((dd_bytes){wall, sizeof wall});
    assert_string_equal(excerpt.text + sizeof excerpt.text - 5, "x...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_shown_as_mercury_shows_them),
        cmocka_unit_test(goal_paths_are_spelled_as_the_compiler_spells_them),
        cmocka_unit_test(only_harmless_utf8_is_left_unescaped),
        cmocka_unit_test(text_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
