/* What a file is, if its first line is not the expected one. */
#include <string.h>

#include "findings.h"
#include "rules.h"

static bool starts_with(ref_string string, const char *prefix)
{
    return ref_take(&string, prefix);
}

static void expect_cut(ref_findings *all, ref_string file)
{
    ref_expect(all, "truncated", (ref_place){file.size, 0}, "inside its first line");
}

static bool expect_if_compressed(ref_findings *all, ref_string file)
{
    static const char *const formats[][2] = {
        {"\037\213", "gzip"}, {"\3757zXZ", "xz"}, {"(\265/\375", "zstd"}, {"BZh", "bzip2"}};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (starts_with(file, formats[i][0])) {
            ref_expect(all, "compressed", (ref_place){0, strlen(formats[i][0])}, "with %s|%s -dc",
                       formats[i][1], formats[i][1]);
            return true;
        }
    }
    return false;
}

static void expect_of_stranger(ref_findings *all, ref_string file, const char *magic, bool procrep)
{
    ref_place first_wrong = {0, 1};
    while (first_wrong.offset < file.size &&
           file.bytes[first_wrong.offset] == (uint8_t)magic[first_wrong.offset]) {
        first_wrong.offset++;
    }
    const bool is_data = starts_with(file, "Mercury deep profiler data");
    if (file.size == 0) {
        ref_expect(all, "empty-file", (ref_place){0, 0}, "empty");
    } else if (first_wrong.offset == file.size) {
        expect_cut(all, file);
    } else if (procrep ? is_data : starts_with(file, "Mercury deep profiler procrep version ")) {
        ref_expect(all, "wrong-file", first_wrong, "is a Deep.%s", procrep ? "data" : "procrep");
    } else if (is_data && !starts_with(file, "Mercury deep profiler data ")) {
        ref_expect(all, "old-version", first_wrong, "2001|version 8 or 9");
    } else if (!expect_if_compressed(all, file)) {
        file.size = file.size < first_wrong.offset + 12 ? file.size : first_wrong.offset + 12;
        ref_expect(all, "not-a-profile", first_wrong, "starts \"%s\"; expected \"%s...\"",
                   ref_string_excerpt(file).text, magic);
    }
}

bool ref_expect_of_first_line(ref_findings *all, ref_string file, bool procrep)
{
    const char *magic =
        procrep ? "Mercury deep profiler procrep version " : "Mercury deep profiler data version ";
    const unsigned oldest = procrep ? 5 : 8;
    ref_string rest = file;
    if (!ref_take(&rest, magic)) {
        expect_of_stranger(all, file, magic, procrep);
        return false;
    }
    ref_place digits = {strlen(magic), 0};
    unsigned version = 0;
    for (; rest.size > 0 && *rest.bytes >= '0' && *rest.bytes <= '9' && digits.size < 9;
         digits.size++) {
        version = version * 10 + *rest.bytes - '0';
        rest = (ref_string){rest.bytes + 1, rest.size - 1};
    }
    const bool ends_line = digits.size > 0 && (starts_with(rest, "\n") || starts_with(rest, "\r"));
    if (rest.size == 0 || ref_spells(rest, "\r")) {
        expect_cut(all, file);
    } else if (ends_line && version != oldest && version != oldest + 1) {
        ref_expect(all, version < oldest ? "old-version" : "new-version", digits,
                   "version %u is too %s|version %u or %u", version,
                   version < oldest ? "old" : "new", oldest, oldest + 1);
    } else if (digits.size == 1 && starts_with(rest, "\r\n")) {
        ref_expect(all, "crlf", (ref_place){digits.offset + 1, 2}, "CR LF");
    } else if (digits.size == 1 && starts_with(rest, "\n")) {
        return true;
    } else {
        ref_expect(all, "not-a-profile", (ref_place){digits.offset, digits.size + 1},
                   "does not end in a version");
    }
    return false;
}
