/* Verdicts as the workflow commands from which GitHub Actions makes annotations.
 *
 * It shows only the first ten of each level. So they are kept until the end and ranked, and those
 * that would not show become plain lines of the log, which the last annotation counts. */
#include <stdlib.h>
#include <string.h>

#include "formats/verdict.h"

enum {
    MOST_ANNOTATIONS = 10
};

#define IN_MESSAGE "%\r\n"
#define IN_PROPERTY IN_MESSAGE ":,"

/* The bytes in `special` are written as the runner decodes them, and the rest as for a terminal. */
static void print_encoded(const char *text, const char *special)
{
    while (*text != '\0') {
        const size_t plain = strcspn(text, special);
        char *safe = escaped((dd_bytes){(const uint8_t *)text, plain});
        print("%s", safe);
        free(safe);
        text += plain;
        if (*text != '\0') {
            print("%%%02X", (unsigned)*text++);
        }
    }
}

typedef struct {
    json_int_t severity;
    json_int_t nth; /* Among those of its file and level. */
    size_t order;
    const char *file;
    const char *title;
    const char *message;
} annotation;

/* What is kept of one file so far. */
typedef struct {
    const verdict *v;
    json_t *kept;
    json_int_t counts[DD_ERROR + 1];
} keeper;

/* This frees `message`. */
static void keep(keeper *k, dd_severity severity, const char *title, char *message)
{
    json_array_append_new(k->kept, json_pack("[IIoso]", (json_int_t)severity, k->counts[severity]++,
                                             json_string_nocheck(k->v->name), title,
                                             json_string_nocheck(message)));
    free(message);
}

static void keep_finding(keeper *k, const dd_finding *finding)
{
    const dd_code_info *info = dd_describe(finding->code);
    char *message = message_with_note(k->v, finding);
    const char *remedy = remedy_for(k->v->in, info);
    keep(k, finding->severity, info->name,
         formatted(":0x%zx: %s%s%s", finding->place.offset, message, *remedy != '\0' ? "\n" : "",
                   remedy));
    free(message);
}

static void add_github(const verdict *v, json_t *kept)
{
    keeper k = {v, .kept = kept};
    if (v->problem != NULL) {
        keep(&k, DD_ERROR, "not checked", formatted(": %s", v->problem));
    }
    for (size_t i = 0; i < v->findings.count; i++) {
        keep_finding(&k, &v->findings.items[i]);
    }
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        if (v->findings.omitted[code] > 0) {
            keep(&k, DD_NOTE, dd_describe(code)->name,
                 formatted(": %" PRIu64 " more not shown", v->findings.omitted[code]));
        }
    }
}

/* A file's later findings often follow from its first, so each file's first comes before any
 * second. */
static int compare_annotations(const void *first, const void *second)
{
    const annotation *a = first;
    const annotation *b = second;
    return a->severity != b->severity ? (a->severity > b->severity ? -1 : 1)
           : a->nth != b->nth         ? (a->nth < b->nth ? -1 : 1)
                                      : (a->order > b->order) - (a->order < b->order);
}

static const char *level_of(const annotation *a)
{
    return a->severity == DD_NOTE ? "notice" : dd_severity_name((dd_severity)a->severity);
}

/* The log shows only the message, so that names the file too. */
static void print_annotation(const annotation *a, bool as_command)
{
    if (as_command) {
        print("::%s file=", level_of(a));
        print_encoded(a->file, IN_PROPERTY);
        print(",title=%s::", a->title);
        print_encoded(shown(a->file), IN_MESSAGE);
        print_encoded(a->message, IN_MESSAGE);
    } else {
        char *line = formatted("%s[%s]: %s%.*s", level_of(a), a->title, a->file,
                               (int)strcspn(a->message, "\n"), a->message);
        print("%s", shown(line));
        free(line);
    }
    print("\n");
}

static void print_level(const annotation *first, size_t count)
{
    const size_t shown_count = count > MOST_ANNOTATIONS ? MOST_ANNOTATIONS - 1 : count;
    for (size_t i = 0; i < count; i++) {
        if (i == shown_count) {
            print("::%s title=more::%zu more %ss follow in the log\n", level_of(first), count - i,
                  level_of(first));
        }
        print_annotation(&first[i], i < shown_count);
    }
}

static void end_github(const tally *t, json_t *kept)
{
    const size_t count = json_array_size(kept);
    annotation *all = resized_array(NULL, count + 1, sizeof *all);
    for (annotation *a = all; a < all + count; a++) {
        *a = (annotation){.order = (size_t)(a - all)};
        json_unpack(json_array_get(kept, a->order), "[IIsss]", &a->severity, &a->nth, &a->file,
                    &a->title, &a->message);
    }
    qsort(all, count, sizeof *all, compare_annotations);
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end == count || all[end].severity != all[start].severity) {
            print_level(all + start, end - start);
            start = end;
        }
    }
    free(all);
    print_tally(standard_output, t);
}

const verdict_format github_format = {add_github, end_github};
