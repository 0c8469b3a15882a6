/* The wording that both forms of a picture share. */
#include "report/picture.h"

static void append_grouped(dd_output *out, uint64_t number)
{
    uint64_t unit = 1;
    while (number / unit >= 1000) {
        unit *= 1000;
    }
    dd_append_text(out, "%" PRIu64, number / unit);
    for (unit /= 1000; unit > 0; unit /= 1000) {
        dd_append_text(out, ",%03" PRIu64, number / unit % 1000);
    }
}

static double fraction(uint64_t part, uint64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0;
}

/* A clique around the query's root can cost more than the root. */
double dd_heat(const dd_picture *p, uint64_t cost)
{
    return cost < p->root_cost || p->root_cost == 0 ? fraction(cost, p->root_cost) : 1;
}

void dd_append_count(dd_output *out, uint64_t count, const char *noun)
{
    append_grouped(out, count);
    dd_append_text(out, " %s%s", noun, dd_plural(count));
}

void dd_append_cost(dd_output *out, const dd_picture *p, const char *lead, uint64_t cost)
{
    dd_append_text(out, "%s", lead);
    append_grouped(out, cost);
    dd_append_text(out, " (%.1f%%)", 100 * fraction(cost, p->whole));
}

void dd_append_box_costs(dd_output *out, const dd_picture *p, const dd_box *box,
                         const char *separator)
{
    dd_append_cost(out, p, "total ", box->total);
    if (box->at_most > box->total) {
        dd_append_text(out, "%s", separator);
        dd_append_cost(out, p, "at most ", box->at_most);
    }
    dd_append_text(out, "%s", separator);
    dd_append_cost(out, p, "own ", box->own);
}

void dd_append_left_out(dd_output *out, const dd_picture *p, dd_left_out left)
{
    dd_append_count(out, left.count, "context");
    dd_append_text(out, " left out (%.1f%%)%s", 100 * fraction(left.cost, p->whole),
                   left.damaged ? ", with damage" : "");
}

void dd_append_caption(dd_output *out, const dd_picture *p, const char *line_end)
{
    const char *metric = dd_metric_name(p->query->metric);
    if (p->whole == 0) {
        dd_append_text(out, "The profile has no %s. ", metric);
    } else {
        dd_append_text(out, "Costs are %s, of ", metric);
        append_grouped(out, p->whole);
        dd_append_text(out, p->caveats.of_survivors[p->query->metric] ? " that survived. "
                                                                      : " in all. ");
    }
    dd_append_count(out, p->box_count, "context");
    dd_append_text(out, " shown, ");
    dd_append_left_out(out, p, p->left_out);
    dd_append_text(out, ".%s", line_end);
    if (p->limit_reached) {
        dd_append_text(out, "The limit keeps only the costliest %" PRIu32 ".%s", p->query->limit,
                       line_end);
    } else if (p->left_out.any_negligible) {
        dd_append_text(out, "What costs under %g%% of %s is left out.%s", p->query->min_share,
                       p->query->root != NULL ? "the root's total" : "the whole", line_end);
    }
}

dd_warnings dd_warnings_for(const dd_picture *p)
{
    dd_warnings warnings;
    dd_text text = dd_text_in(warnings.text, sizeof warnings.text);
    dd_print(&text, "%s",
             p->invalid ? "The file is invalid: this is what repair would keep.\n" : "");
    dd_caveat_text(&p->caveats, p->query->metric, warnings.text + text.length,
                   sizeof warnings.text - text.length);
    return warnings;
}
