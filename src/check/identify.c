#include "check/identify.h"

#include "base/bytes.h"
#include "data/first_line.h"

const dd_file_type dd_data_file = {
    DD_DATA_MAGIC, DD_OLDEST_FORMAT, DD_NEWEST_FORMAT, DD_PROCREP_MAGIC,
    "this is a Deep.procrep, which holds procedure bodies and no measurements; expected the .data "
    "file beside it"};

const dd_file_type dd_procrep_file = {
    DD_PROCREP_MAGIC, 5, 6, DD_ANY_MAGIC "data",
    "this is a Deep.data, which holds measurements; expected the .procrep file beside it"};

#define PIPED(name) "compressed with " name "; pipe it in: " name " -dc FILE | deepdata COMMAND -"

/* The records of a profile can show through a wrapping, which is `compressed` so that they are not
 * read as a damaged file. tar is first, since it starts with a file's name, which may be anything.
 */
static bool report_wrapping(dd_finding_log *log, dd_bytes input)
{
    static const struct {
        size_t offset;
        const char *magic;
        dd_code code;
        const char *text;
    } wrappings[] = {
        {257, "ustar", DD_COMPRESSED, "a tar archive; get the profile out with: tar -xf FILE"},
        {0, "PK\3\4", DD_COMPRESSED, "a zip archive; get the profile out with: unzip FILE"},
        {0, "\x1f\x8b", DD_COMPRESSED, PIPED("gzip")},
        {0, "\3757zXZ", DD_COMPRESSED, PIPED("xz")},
        {0, "\x28\xb5\x2f\xfd", DD_COMPRESSED, PIPED("zstd")},
        {0, "BZh", DD_COMPRESSED, PIPED("bzip2")},
        {0, "\x04\x22\x4d\x18", DD_COMPRESSED, PIPED("lz4")},
        {0, "\x02\x21\x4c\x18", DD_COMPRESSED, PIPED("lz4")},
        {0, "version https://git-lfs.", DD_NOT_A_PROFILE,
         "a Git LFS pointer; fetch the profile that it stands for with: git lfs pull"}};
    for (size_t i = 0; i < DD_COUNT_OF(wrappings); i++) {
        const dd_place place = {wrappings[i].offset, strlen(wrappings[i].magic)};
        if (dd_has_prefix(dd_after(input, dd_min(place.offset, input.size)), wrappings[i].magic)) {
            dd_add_finding(log, wrappings[i].code, place, "the file is %s", wrappings[i].text);
            return true;
        }
    }
    return false;
}

static void say_expected(dd_finding *finding, const dd_file_type *type)
{
    dd_amend(finding, "; expected version %" PRIu32 " %s %" PRIu32, type->oldest,
             type->newest == type->oldest + 1 ? "or" : "to", type->newest);
}

static void report_cut(dd_finding_log *log, dd_bytes input)
{
    dd_add_finding(log, DD_TRUNCATED, (dd_place){input.size, 0},
                   "the file is cut short inside its first line");
}

static void report_stranger(dd_finding_log *log, dd_bytes input, const dd_file_type *type)
{
    const size_t agreed = dd_common_prefix(input, type->magic);
    const dd_place place = {agreed, 1};
    if (input.size == 0) {
        dd_add_finding(log, DD_EMPTY_FILE, (dd_place){0, 0}, "the file is empty");
    } else if (agreed == input.size) {
        report_cut(log, input);
    } else if (dd_has_prefix(input, type->other_magic)) {
        dd_add_finding(log, DD_WRONG_FILE, place, "%s", type->other_name);
    } else if (type == &dd_data_file && agreed == strlen(DD_ANY_MAGIC "data")) {
        say_expected(dd_add_finding(log, DD_OLD_VERSION, place,
                                    "this is the old format of 2001, which has no version number"),
                     type);
    } else if (!report_wrapping(log, input)) {
        dd_add_finding(log, DD_NOT_A_PROFILE, place,
                       "this is not a deep profile: it starts \"%s\"; expected \"%s...\"",
                       dd_excerpt_of(dd_slice(input, 0, dd_min(input.size, agreed + 12))).text,
                       type->magic);
    }
}

static bool check_version(dd_finding_log *log, dd_bytes input, const dd_file_type *type)
{
    dd_place digits = {strlen(type->magic), 0};
    size_t at = digits.offset;
    uint32_t version = 0;
    for (; at < input.size && digits.size < 9 && input.data[at] - (unsigned)'0' <= 9; at++) {
        version = version * 10 + (input.data[at] & 0xfU);
        digits.size++;
    }
    const dd_bytes rest = dd_after(input, at);
    const bool old = version < type->oldest;
    const bool is_plain = digits.size + 1 == dd_line_ending_for(version).size; /* No leading 0. */
    const bool ends_line = dd_has_prefix(rest, "\n") || dd_has_prefix(rest, "\r");
    if (rest.size == 0 || dd_is_text(rest, "\r")) {
        report_cut(log, input);
    } else if (digits.size > 0 && ends_line && (old || version > type->newest)) {
        say_expected(dd_add_finding(log, old ? DD_OLD_VERSION : DD_NEW_VERSION, digits,
                                    "version %" PRIu32 " is too %s", version, old ? "old" : "new"),
                     type);
    } else if (is_plain && dd_has_prefix(rest, "\r\n")) {
        dd_add_finding(log, DD_CRLF, (dd_place){at, 2},
                       "the first line ends in CR LF: the file went through CRLF conversion, as "
                       "if it were text");
    } else if (!is_plain || rest.data[0] != '\n') {
        dd_add_finding(log, DD_NOT_A_PROFILE, (dd_place){digits.offset, digits.size + 1},
                       "the first line does not end in a version and a line feed");
    } else {
        return true;
    }
    return false;
}

bool dd_identify(dd_finding_log *log, dd_bytes input, const dd_file_type *type)
{
    const uint64_t limit = log->task->options.max_input;
    if (input.size > limit) {
        dd_add_finding(log, DD_OVER_LIMIT, (dd_place){(size_t)limit, 0},
                       "the input has %zu bytes; the limit is %" PRIu64, input.size, limit);
        return false;
    }
    if (!dd_has_prefix(input, type->magic)) {
        report_stranger(log, input, type);
        return false;
    }
    return check_version(log, input, type);
}
