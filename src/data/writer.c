#include "data/writer.h"

#include "data/encoder.h"

static void fetch_ps(dd_fetcher *f, const dd_ps_row *row, dd_ps *ps)
{
    f->numbers = dd_grow(f->task, f->numbers, row->csss.count, sizeof *f->numbers);
    for (uint32_t i = 0; i < row->csss.count; i++) {
        f->numbers[i] = f->profile->css_ids[row->csss.first + i];
    }
    *ps = (dd_ps){.label = row->label,
                  .file = row->file,
                  .line = row->line,
                  .in_interface = row->in_interface,
                  .sites = f->numbers,
                  .site_count = row->csss.count,
                  .points = f->profile->points + row->points.first,
                  .point_count = row->points.count};
}

void dd_fetch(dd_fetcher *fetcher, dd_ref ref, dd_record *record)
{
    const dd_profile *p = fetcher->profile;
    const uint32_t id = dd_ref_row(ref);
    record->kind = dd_ref_kind(ref);
    record->id = id;
    if (record->kind == DD_CSD) {
        dd_fetch_csd(p, id, &record->csd);
    } else if (record->kind == DD_PD) {
        dd_fetch_pd(fetcher, id, &record->pd);
    } else if (record->kind == DD_CSS) {
        record->css = p->css[id];
    } else {
        fetch_ps(fetcher, &p->ps[id], &record->ps);
    }
}

DD_FLATTEN static void append_profile(dd_output *out, const dd_profile *profile)
{
    const dd_coverage coverage = dd_coverage_of(&profile->header);
    dd_fetcher fetcher = {.task = out->task, .profile = profile};
    dd_append_header(out, &profile->header);
    for (uint32_t i = 0; i < profile->used.order; i++) {
        const dd_ref ref = profile->order[i];
        const uint32_t id = dd_ref_row(ref);
        if (dd_ref_kind(ref) == DD_CSD) {
            dd_csd csd;
            dd_fetch_csd(profile, id, &csd);
            dd_append_csd(out, id, &csd);
        } else if (dd_ref_kind(ref) == DD_PD) {
            dd_pd pd;
            dd_fetch_pd(&fetcher, id, &pd);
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
    append_profile(&out, profile);
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_write(const dd_profile *profile, dd_sink sink, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, write_profile(task, profile, sink));
}
