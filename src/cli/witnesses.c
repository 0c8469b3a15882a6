#include "witnesses.h"

#include "formats/findings.h"

bool load_donor(const arguments *args, const char *path, input *file, dd_profile **donor)
{
    if (!read_input(args, path, file)) {
        return false;
    }
    dd_findings findings;
    const dd_status status = load_input(args, file, donor, &findings);
    if (status == DD_INVALID) {
        const dd_findings to_show = findings_for(file, &findings);
        print_findings(standard_error, file, &to_show);
    }
    dd_findings_free(&findings);
    if (status != DD_OK) {
        complain("%s: cannot be the donor: %s", shown(path), dd_status_text(status));
        free_input(file);
    }
    return status == DD_OK;
}

bool read_witnesses(const arguments *args, witness_files *w)
{
    *w = (witness_files){
        .all = {.donors = (const dd_profile *const *)w->donors, .copies = w->copies}};
    for (; w->file_count < args->witness_count; w->file_count++) {
        const witness *named = &args->witnesses[w->file_count];
        input *file = &w->files[w->file_count];
        if (!(named->is_copy
                  ? read_input(args, named->path, file)
                  : load_donor(args, named->path, file, &w->donors[w->all.donor_count]))) {
            return false;
        }
        w->copies[w->all.copy_count] = file->bytes;
        (*(named->is_copy ? &w->all.copy_count : &w->all.donor_count))++;
    }
    return true;
}

void free_witnesses(witness_files *w)
{
    for (size_t i = 0; i < w->file_count; i++) {
        dd_profile_free(w->donors[i]);
        free_input(&w->files[i]);
    }
}

exit_status refuse_witness(const arguments *args, dd_status status, const dd_repair_report *report)
{
    const bool is_copy = status == DD_WRONG_COPY;
    const witness *named = args->witnesses;
    for (uint64_t passed = 0; named->is_copy != is_copy || passed < report->refused; named++) {
        passed += named->is_copy == is_copy;
    }
    return complain("%s: %s: %s%s", shown(named->path), dd_status_text(status), report->objection,
                    is_copy ? "; give another run of the same executable with --donor" : "");
}
