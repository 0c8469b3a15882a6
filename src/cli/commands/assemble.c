#include <stdlib.h>

#include "formats/findings.h"
#include "formats/text_form.h"
#include "io/output.h"

static bool read_piece(void *context, uint8_t *into, size_t *size)
{
    contents *c = context;
    *size = read_contents(c, into, *size);
    return *size > 0 || c->from.fault == NO_FAULT;
}

static exit_status read_text(const arguments *args, assembly *text)
{
    input in;
    open_input(args->files[0], args->max_input, &in);
    if (in.stream.packed == NULL && !given(args, OPT_MAX_INPUT)) {
        in.stream.limit = UINT64_MAX; /* The text of a profile within the limit can be over it. */
    }
    const dd_status status = read_text_form((text_source){read_piece, &in.stream}, text);
    if (!close_input(&in)) {
        return EXIT_NO_ANSWER;
    }
    if (is_damaged(&in)) {
        return conclude_despite_errors(&in, DD_INVALID, &(dd_findings){0});
    }
    if (status == DD_INVALID) {
        print_to(standard_error, "%s:%zu: error in line %zu: %s\n", shown(in.name), text->line,
                 text->line, text->problem);
    }
    /* The file could be read, so only a lack of memory for a line can have stopped the text. */
    return exit_for(status == DD_STOPPED ? DD_NO_MEMORY : status, in.name);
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
    exit_status status = read_text(args, &text);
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
