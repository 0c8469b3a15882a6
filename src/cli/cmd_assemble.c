#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "text_form.h"

static exit_status read_text(const char *path, assembly *text)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    const dd_status status = stream != NULL ? read_text_form(stream, text) : DD_STOPPED;
    if (status == DD_STOPPED) {
        complain("%s: %s", shown(path), strerror(errno));
    } else if (status == DD_INVALID) {
        fprintf(stderr, "%s:%zu: error in line %zu: %s\n", shown(path), text->line, text->line,
                text->problem);
    }
    if (stream != NULL) {
        fclose(stream);
    }
    return exit_for(status, path);
}

static void mention_errors(const arguments *args, dd_bytes profile)
{
    dd_findings findings;
    if (dd_validate(profile, &findings, &args->library) == DD_INVALID) {
        const dd_finding *first = findings.items;
        complain(
            "%s: written as the text says, but it is not a valid profile: error[%s] at 0x%zx: %s",
            shown(args->values[OPT_OUTPUT]), dd_describe(first->code)->name, first->place.offset,
            first->message);
    }
    dd_findings_free(&findings);
}

static exit_status assemble(const arguments *args)
{
    output out;
    if (!open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    assembly text = {0};
    exit_status status = read_text(args->files[0], &text);
    const dd_bytes profile = {text.data, text.size};
    if (status == EXIT_FINE) {
        sink_for(&out).write(&out, profile);
    }
    status = close_output(&out, status);
    if (status == EXIT_FINE) {
        mention_errors(args, profile);
    }
    free(text.data);
    return status;
}

const command assemble_command = {
    .name = "assemble",
    .run = assemble,
    .operands = "FILE.jsonl -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(OUTPUT) | OPT(ALLOW),
    .required = OPT(OUTPUT),
    .summary = "Turn the text of dump --json back into a profile.",
    .example = "deepdata assemble edited.jsonl -o mended.data",
};
