/* Goal paths, against a regular expression; and display names. */
#include <regex.h>

#include "data/goal_path.h"
#include "data/label.h"
#include "harness.h"

#define DECIMAL "(0|[1-9][0-9]{0,17})"

static void check_goal_path(dd_bytes path)
{
    static regex_t grammar;
    static bool compiled;
    if (!compiled) {
        REQUIRE(regcomp(&grammar,
                        "^(([cdo]" DECIMAL "|s" DECIMAL "-(na|" DECIMAL ")|q!|[?te~qr=a]);)*$",
                        REG_EXTENDED | REG_NOSUB) == 0);
        compiled = true;
    }
    char *text = calloc(path.size + 1, 1);
    REQUIRE(text != NULL);
    dd_put_bytes((uint8_t *)text, path);
    REQUIRE(dd_is_goal_path(path) ==
            (!dd_holds_nul(path) && regexec(&grammar, text, 0, NULL, 0) == 0));
    free(text);
}

static void check_name(const dd_label *label, size_t short_capacity)
{
    const size_t length = dd_label_name(label, NULL, 0);
    char *whole = malloc(length + 1);
    char *part = malloc(short_capacity);
    REQUIRE(whole != NULL && part != NULL);
    REQUIRE(dd_label_name(label, whole, length + 1) == length && strlen(whole) == length);
    REQUIRE(dd_label_name(label, part, short_capacity) == length);
    REQUIRE(dd_has_prefix(dd_bytes_of(whole), part) && strchr(whole, '/') != NULL);
    require_safe_text(dd_bytes_of(whole), false);
    require_safe_text(dd_bytes_of(part), false);
    require_safe_text(dd_bytes_of(dd_label_excerpt(label).text), false);
    free(whole);
    free(part);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t choice = size > 0 ? data[0] : 0;
    const dd_bytes text = dd_after((dd_bytes){data, size}, dd_min(size, 1));
    const dd_bytes start = dd_slice(text, 0, dd_min(text.size, 3));
    check_goal_path(text);
    check_name(&(dd_label){choice % 3, start, start, start, text, size, choice / 3 % 2},
               1 + choice / 6U);
    return 0;
}
