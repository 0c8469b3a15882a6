#include "checking.h"

/* How files may be read. */
typedef struct {
    uint64_t limit;
    bool only_regular;
} reading;

static dd_status check_alone(const arguments *args, const dd_profile *donor, checked_file *file)
{
    if (donor != NULL && !dd_is_procrep(file->in.bytes)) {
        return dd_validate_with_donor(file->in.bytes, donor, &file->findings, &args->library);
    }
    return (dd_is_procrep(file->in.bytes) ? dd_validate_procrep : dd_validate)(
        file->in.bytes, &file->findings, &args->library);
}

static dd_pairing pairing_in(const dd_flow *flow)
{
    return (dd_pairing){.bodies = flow->bodies, .sites = flow->sites, .points = flow->points};
}

static void check_with_bodies(const arguments *args, const dd_bodies *bodies, check_result *r)
{
    r->file.status = dd_validate_with_bodies(r->file.in.bytes, bodies, &r->pair.flow,
                                             &r->file.findings, &args->library);
    r->is_compared = r->pair.flow.bodies > 0 && !is_damaged(&r->file.in);
    r->pair.pairing = pairing_in(&r->pair.flow);
}

static void check_pair(const arguments *args, check_result *r)
{
    const dd_options *options = &args->library;
    checked_file *procrep = &r->procrep;
    const dd_bytes bodies =
        procrep->is_read && !is_damaged(&procrep->in) ? procrep->in.bytes : (dd_bytes){0};
    dd_profile *profile = NULL;
    r->file.status = is_damaged(&r->file.in)
                         ? DD_INVALID
                         : dd_load_pair(r->file.in.bytes, bodies, &profile, &r->pair.flow,
                                        &r->file.findings, options);
    r->is_compared = profile != NULL;
    const dd_flow *flow = &r->pair.flow;
    if (r->is_compared && flow->bodies > 0) { /* The loading has matched the two already. */
        r->pair.pairing = pairing_in(flow);
        procrep->status = DD_OK;
    } else if (procrep->is_read) {
        procrep->status = r->is_compared
                              ? dd_validate_pair(procrep->in.bytes, profile, &r->pair.pairing,
                                                 &procrep->findings, options)
                              : dd_validate_procrep(procrep->in.bytes, &procrep->findings, options);
    }
    dd_profile_free(profile);
}

static void check(const arguments *args, check_request request, reading how, check_result *r)
{
    *r = (check_result){0};
    r->file.is_read = read_silently(request.path, how.limit, how.only_regular, &r->file.in);
    if (r->file.is_read && request.bodies != NULL) {
        check_with_bodies(args, request.bodies, r);
    } else if (r->file.is_read && request.procrep_path == NULL) {
        r->file.status = check_alone(args, request.donor, &r->file);
    } else if (r->file.is_read) {
        r->procrep.is_read =
            read_silently(request.procrep_path, how.limit,
                          how.only_regular || !request.names_procrep, &r->procrep.in);
        check_pair(args, r);
    }
}

static bool has_answer(const checked_file *file)
{
    return file->is_read && (file->status == DD_OK || file->status == DD_INVALID);
}

/* Before its turn a job takes only regular files of modest size, which can be read twice. If that
 * gives no answer, for whatever reason, the check is made in its turn as if it were the only one.
 */
void check_in_turn(const arguments *args, check_request request, turn *own, check_result *result)
{
    if (!has_turn(own)) {
        const uint64_t limit = early_input_limit(own);
        check(args, request, (reading){limit < args->max_input ? limit : args->max_input, true},
              result);
        if (has_answer(&result->file) &&
            (request.procrep_path == NULL || has_answer(&result->procrep))) {
            await_turn(own);
            return;
        }
        free_check_result(result);
        await_turn(own);
    }
    check(args, request, (reading){args->max_input, false}, result);
}

void free_check_result(check_result *result)
{
    dd_findings_free(&result->file.findings);
    dd_findings_free(&result->procrep.findings);
    free_input(&result->file.in);
    free_input(&result->procrep.in);
}
