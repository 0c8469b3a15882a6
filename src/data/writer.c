#include "data/writer.h"

#include "data/encoder.h"

static void fetch_ps(dd_fetcher *f, const dd_proc *proc, dd_ps *ps)
{
    f->numbers = dd_grow(f->task, f->numbers, proc->sites.count, sizeof *f->numbers);
    for (uint32_t i = 0; i < proc->sites.count; i++) {
        f->numbers[i] = f->profile->site_ids[proc->sites.first + i];
    }
    *ps = (dd_ps){.label = proc->label,
                  .file = proc->file,
                  .line = proc->line,
                  .in_interface = proc->in_interface,
                  .sites = f->numbers,
                  .site_count = proc->sites.count,
                  .points = f->profile->points + proc->points.first,
                  .point_count = proc->points.count};
}

void dd_fetch(dd_fetcher *fetcher, dd_ref ref, dd_record *record)
{
    const dd_profile *p = fetcher->profile;
    const uint32_t id = dd_ref_id(ref);
    record->kind = dd_ref_kind(ref);
    record->id = id;
    if (record->kind == DD_CSD) {
        dd_fetch_csd(&p->edges[id], &record->csd);
    } else if (record->kind == DD_PD) {
        dd_fetch_pd(fetcher, &p->nodes[id], &record->pd);
    } else if (record->kind == DD_CSS) {
        record->css = p->sites[id];
    } else {
        fetch_ps(fetcher, &p->procs[id], &record->ps);
    }
}

DD_FLATTEN void dd_append_profile(dd_output *out, const dd_profile *profile)
{
    const dd_coverage coverage = dd_coverage_of(&profile->header);
    dd_fetcher fetcher = {.task = out->task, .profile = profile};
    dd_append_header(out, &profile->header);
    for (uint32_t i = 0; i < profile->used.order; i++) {
        const dd_ref ref = profile->order[i];
        const uint32_t id = dd_ref_id(ref);
        if (dd_ref_kind(ref) == DD_CSD) {
            dd_csd csd;
            dd_fetch_csd(&profile->edges[id], &csd);
            dd_append_csd(out, id, &csd);
        } else if (dd_ref_kind(ref) == DD_PD) {
            dd_pd pd;
            dd_fetch_pd(&fetcher, &profile->nodes[id], &pd);
            dd_append_pd(out, coverage, id, &pd);
            dd_tick(out->task, "writing", i, profile->used.order);
        } else {
            dd_record record;
            dd_fetch(&fetcher, ref, &record);
            dd_append_record(out, &profile->header, &record);
        }
    }
}

static dd_status write_profile(dd_task *task, const dd_profile *profile, dd_sink sink)
{
    dd_output out = {.task = task, .sink = sink};
    dd_append_profile(&out, profile);
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_write(const dd_profile *profile, dd_sink sink, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, write_profile(task, profile, sink));
}
