/* The surviving records as a model that may break any rule, and the steps that mend it. */
#ifndef DD_REPAIR_WRECK_H
#define DD_REPAIR_WRECK_H

#include "data/store.h"
#include "repair/remains.h"

typedef struct {
    size_t *offsets; /* By id in the model. 0 for what has no record in the input. */
    size_t length;
    uint64_t count; /* Of those that have one. */
} dd_origins;

typedef struct {
    dd_task *task;
    dd_journal *journal;
    const dd_remains *remains;
    dd_profile *profile; /* Every id that a record mentions has an item, blank if it was lost. */
    dd_origins origins[DD_KIND_COUNT];
    uint32_t *second_edges; /* Those whose id an earlier, different CSD had. */
    size_t second_edge_count;
    uint32_t *mended_procs; /* Those with a field that was replaced. */
    size_t mended_proc_count;
    bool measurements_lost;

    uint32_t input_procs; /* How many procedures the input speaks of. */
    uint32_t *first_node; /* By procedure, for those of the input; 0 if it never ran. */
    uint32_t *caller;     /* By edge of the input: its node, DD_DROPPED, or 0 if it has none. */
    uint64_t spare;       /* How many more slots and coverage counts may be made up. */
    uint32_t unknown_proc;
    uint32_t *orphans; /* The edges to hang under lost+found. */
    size_t orphan_count;
} dd_wreck;

#define DD_DROPPED UINT32_MAX

static inline size_t dd_origin(const dd_wreck *w, dd_kind kind, uint32_t id)
{
    return id < w->origins[kind].length ? w->origins[kind].offsets[id] : 0;
}

/* Where a lost procedure is missed: at its first node, or else at the end of the file. */
static inline size_t dd_missed_at(const dd_wreck *w, uint32_t node)
{
    return node != 0 ? dd_origin(w, DD_PD, node) : w->remains->bytes.size;
}

/* A procedure that was lost has no label until it is given one. */
static inline bool dd_has_label(const dd_proc *proc)
{
    return proc->label.name.data != NULL;
}

static inline void dd_push_id(dd_task *task, uint32_t **ids, size_t *count, uint32_t id)
{
    *ids = dd_grow(task, *ids, *count + 1, sizeof **ids);
    (*ids)[(*count)++] = id;
}

/* salvage.c: takes all the steps below. */
dd_status dd_mend_wreck(dd_journal *journal, const dd_remains *remains, const dd_profile *donor,
                        dd_wreck *w);

/* gather.c: reads the records into the model. */
void dd_gather(dd_wreck *w);

/* fields.c: each of these replaces the fields that break a rule by themselves. */
void dd_mend_header(dd_wreck *w);
void dd_mend_csd(dd_wreck *w, dd_record *record);
void dd_mend_counts(dd_wreck *w, const dd_record *record, uint64_t *counts);
void dd_mend_statics(dd_wreck *w);

/* stand_ins.c: things that are made up. Each returns the new id. */
uint32_t dd_new_id(dd_wreck *w, dd_kind kind);
uint32_t dd_new_site(dd_wreck *w, dd_css site);
uint32_t dd_unknown_proc(dd_wreck *w);
/* A node and its procedure, with one callback slot if `calls_back` and else none. */
uint32_t dd_new_proc_and_node(dd_wreck *w, dd_label label, bool calls_back);
DD_PRINTF(2, 3) dd_label dd_placeholder_label(dd_wreck *w, const char *format, ...);
/* A well-formed goal path that resolves in no procedure, and differs for each `nth`. */
dd_bytes dd_path_to_nowhere(dd_wreck *w, uint64_t nth);
/* Gives a procedure that many sites, with the id 0 as yet, or that many made-up points. */
void dd_give_sites(dd_wreck *w, uint32_t proc, uint32_t count);
void dd_give_points(dd_wreck *w, uint32_t proc, uint32_t count);
/* Takes from `spare` what a node needs to fit a procedure, if there is that much. */
bool dd_can_fit(dd_wreck *w, uint32_t node, uint32_t proc);
/* Makes a node one of `proc`, or of the unknown procedure if that would take too much. */
void dd_fit_node(dd_wreck *w, uint32_t node, uint32_t proc);

/* donor.c */
dd_status dd_borrow_names(dd_wreck *w, const dd_profile *donor);

/* statics.c */
void dd_assign_sites(dd_wreck *w);
void dd_complete_statics(dd_wreck *w);
void dd_settle_sites(dd_wreck *w);
/* The kind of each site, in the order of the pool `site_ids`. */
uint8_t *dd_site_kinds(dd_task *task, const dd_profile *profile);

/* contexts.c */
void dd_mend_contexts(dd_wreck *w);

/* relink.c */
void dd_relink(dd_wreck *w);
void dd_hang_orphans(dd_wreck *w);

/* totals.c */
void dd_settle_second_edges(dd_wreck *w);
void dd_mend_totals(dd_wreck *w);

#endif
