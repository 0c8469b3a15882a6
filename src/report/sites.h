/* The calls to and from one procedure, by call site. */
#ifndef DD_REPORT_SITES_H
#define DD_REPORT_SITES_H

#include "report/costs.h"

/* The CSDs from one CSS to the PDs of one PS. deepdata/procedure.h defines the figures. */
typedef struct {
    uint32_t css;
    uint32_t caller; /* A PS, like `callee`. */
    uint32_t callee;
    bool at_least;
    bool wrapped;
    uint64_t calls;
    dd_cost cost;
} dd_site_sums;

typedef struct {
    dd_site_sums *items;
    uint32_t count;
    dd_ports ports; /* Of the calls to the procedure. */
} dd_site_list;

/* Lists each pair of a CSS and a callee that has `ps` at either end. */
dd_site_list dd_sum_sites(dd_task *task, const dd_profile *profile, uint32_t ps);

#endif
