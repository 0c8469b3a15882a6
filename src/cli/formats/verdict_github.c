/* Verdicts as the workflow commands from which GitHub Actions makes annotations. */
#include <stdlib.h>
#include <string.h>

#include "formats/verdict.h"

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

/* The log shows only the message, so that names the file too. This frees `message`. */
static void annotate(dd_severity severity, const char *file, const char *title, char *message)
{
    print("::%s file=", severity == DD_NOTE ? "notice" : dd_severity_name(severity));
    print_encoded(file, IN_PROPERTY);
    print(",title=%s::", title);
    print_encoded(shown(file), IN_MESSAGE);
    print_encoded(message, IN_MESSAGE);
    print("\n");
    free(message);
}

static void annotate_finding(const verdict *v, const dd_finding *finding)
{
    const dd_code_info *info = dd_describe(finding->code);
    char *message = message_with_note(v, finding);
    const char *remedy = remedy_for(v->in, info);
    annotate(finding->severity, v->name, info->name,
             formatted(":0x%zx: %s%s%s", finding->place.offset, message,
                       *remedy != '\0' ? "\n" : "", remedy));
    free(message);
}

static void add_github(const verdict *v, json_t *kept)
{
    (void)kept;
    if (v->problem != NULL) {
        annotate(DD_ERROR, v->name, "not checked", formatted(": %s", v->problem));
    }
    for (size_t i = 0; i < v->findings.count; i++) {
        annotate_finding(v, &v->findings.items[i]);
    }
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        if (v->findings.omitted[code] > 0) {
            annotate(DD_NOTE, v->name, dd_describe(code)->name,
                     formatted(": %" PRIu64 " more not shown", v->findings.omitted[code]));
        }
    }
}

static void end_github(const tally *t, json_t *kept)
{
    (void)kept;
    print_tally(standard_output, t);
}

const verdict_format github_format = {add_github, end_github};
