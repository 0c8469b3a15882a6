#include <unistd.h>

#include "formats/findings.h"
#include "formats/listing.h"
#include "formats/text_form.h"
#include "io/output.h"

/* A listing alone must not let a cut file pass for a whole one. */
static exit_status report_errors(const arguments *args, const input *in)
{
    dd_findings findings;
    const dd_status status = dd_validate(in->bytes, &findings, &args->library);
    return conclude_despite_errors(in, status, &findings);
}

static exit_status dump_procrep(const arguments *args, const input *in)
{
    if (given(args, OPT_JSON)) {
        return complain("%s: a procrep has no JSON form; leave out --json", shown(in->name));
    }
    const char *name = args->values[OPT_PROCEDURE];
    dd_findings findings;
    const dd_status status =
        dd_list_procrep(in->bytes, name, stdout_sink(), &findings, &args->library);
    return conclude_despite_errors(in, status, &findings);
}

static exit_status dump_file(const arguments *args, const input *in)
{
    if (dd_is_procrep(in->bytes)) {
        return dump_procrep(args, in);
    }
    if (given(args, OPT_PROCEDURE)) {
        return complain("%s: --proc is for a procrep; for a profile, try 'deepdata graph --root'",
                        shown(in->name));
    }
    const dd_status status = given(args, OPT_JSON)
                                 ? write_text_form(stdout_sink(), in->bytes, &args->library)
                                 : list_records(args, in);
    const exit_status result = status == DD_OK || status == DD_INVALID ? report_errors(args, in)
                                                                       : exit_for(status, in->name);
    if (status == DD_INVALID) {
        complain("%s: the dump stops where the file does not decode, and lacks all that follows; "
                 "'deepdata repair' reads on past damage",
                 shown(in->name));
    }
    return result;
}

static exit_status dump(const arguments *args)
{
    allow_progress(!isatty(STDOUT_FILENO)); /* On a terminal the listing shows progress. */
    return for_each_input_despite_damage(args, dump_file);
}

const command dump_command = {
    .name = "dump",
    .run = dump,
    .operands = "FILE",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(JSON) | OPT(PROCEDURE) | OPT(ALLOW),
    .summary = "List the records of a file, or with --json write them as editable text.",
    .example = "deepdata dump Deep.data | less",
};
