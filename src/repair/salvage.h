/* The steps that turn the stored records of a damaged file into a valid profile. salvage.c takes
 * them in order. */
#ifndef DD_REPAIR_SALVAGE_H
#define DD_REPAIR_SALVAGE_H

#include "base/output.h"
#include "data/cliques.h"
#include "repair/journal.h"
#include "witness/testimony.h"

/* The marks that salvage sets, in place of those of checking. */
enum {
    DD_MENDED = DD_FIRST_FREE_MARK,              /* A fix was made to this row. */
    DD_MADE_UP = DD_FIRST_FREE_MARK << 1,        /* This row has a record that is not the file's. */
    DD_OWNED = DD_FIRST_FREE_MARK << 2,          /* This row has been put in its one list. */
    DD_IN_NORMAL_SLOT = DD_FIRST_FREE_MARK << 3, /* This CSD has been put in a normal slot. */
    DD_FIRST_CALL = DD_FIRST_FREE_MARK << 4,     /* The file has this CSD just before its callee. */
    DD_HAS_FIRST_CALL = DD_FIRST_CALL,           /* The first call of this PD survives. */
    DD_CONFIRMED = DD_FIRST_FREE_MARK << 5,      /* A normal call to this PD agrees with its PS. */
    DD_WEIGHED = DD_FIRST_FREE_MARK << 6,  /* The witnesses to this PD's PS have been heard. */
    DD_HAS_ZERO = DD_FIRST_FREE_MARK << 7, /* This CSD spells out a 0, as the runtime never does. */
    DD_HAS_RIVAL = DD_FIRST_FREE_MARK << 8, /* A later record has this one's id, and differs. */
};

/* Orphans are the records after a gap whose callers were lost in it. A group is those of one gap.
 */
typedef struct {
    uint32_t ancestor;  /* A PD that they were all below, or 0 if none is known. */
    bool call_is_known; /* They were below one call of that PD, */
    uint32_t slot;      /* which stood in this slot, */
    uint32_t csd;       /* and which is this CSD if it survives. */
    uint64_t lost_pds;  /* How many PDs the gap held; UINT64_MAX if that is unknown. */
    dd_rows members;    /* As dd_refs, in file order. */
    uint32_t outer;     /* The group that was open when this one began, */
    size_t floor;       /* how many frames the walker then had, */
    uint32_t depth;     /* and the depth of the lost PDs. */
} dd_orphan_group;

/* A CSD that is still to be put in a slot. */
typedef struct {
    uint32_t pd;
    dd_slot_entry entry;
} dd_new_entry;

typedef struct {
    dd_new_entry *items;
    uint32_t count;
} dd_new_entries;

typedef struct {
    dd_task *task;
    dd_journal *journal;
    dd_reading *reading;
    dd_profile *profile;

    dd_orphan_group *groups;
    uint32_t group_count;
    uint32_t above_losses;  /* The lowest PD that every lost call was below, or 0. */
    bool calls_lost;        /* A CSD or its counters are lost, or may have been. */
    uint32_t breaks;        /* In how many places among the CSDs and PDs something is missing. */
    bool callees_unsettled; /* Some CSS may name another PS than its calls lead to. */
    bool shuffled;          /* Blocks have changed places, so a record's place says little. */

    dd_new_entries new_entries;
    uint64_t allowance; /* How many more slots and coverage counts may be made up. */
    bool any_unnamed;   /* Some PD has the unknown callee in place of the PS that its CSS names. */
    uint32_t unknown_callee; /* These two are placeholder PSs, made when they are first needed. */
    uint32_t lost_callers;
} dd_salvage;

/* The counters of a call that was certainly made, and of which nothing else is known. It needs an
 * exit because mdprof divides by the calls. */
#define DD_LINK_COUNTERS ((dd_counters){{[DD_EXITS] = 1}})

/* Notes a fix to a row. */
void dd_note_fix(dd_salvage *s, dd_fix fix, dd_kind kind, uint32_t row);

/* For a CSD that is shown to be damaged. Its counts are kept only if they confirm each other, since
 * the damage may have reached them too. */
void dd_doubt_counters(dd_salvage *s, uint32_t csd);
void dd_drop_counters(dd_salvage *s, uint32_t csd);

/* A new callee for a CSD whose own is false. It is a blank row, which the CSD's slot will name. But
 * where a CSD is lost, this one may be pieced together with it, so then it is 0 and gets no name.
 */
static inline uint32_t dd_callee_to_name_by_slot(dd_salvage *s)
{
    return dd_has_every_csd(s->reading) ? dd_add_row(s->task, s->profile, DD_PD) : 0;
}

/* Mends the profile of a reading. `testimony` is NULL without a donor. DD_INVALID means that
 * nothing can be saved.
 */
dd_status dd_salvage_profile(dd_journal *journal, dd_reading *reading, dd_testimony *testimony);

/* Abandons the task unless the mended profile is valid. The profile loses its order and marks. */
void dd_confirm_salvage(dd_task *task, dd_profile *profile);

/* Confirms the mended profile and appends it. */
void dd_write_salvaged(dd_profile *p, dd_output *out);

void dd_forget_statics(dd_salvage *s);                          /* donor.c */
void dd_mend_fields(dd_salvage *s);                             /* fields.c */
void dd_mend_static(dd_salvage *s, dd_kind kind, uint32_t row); /* fields.c */
void dd_drop_repeats(dd_salvage *s);                            /* positions.c */
void dd_connect_by_position(dd_salvage *s);                     /* positions.c */
void dd_find_orphans(dd_salvage *s);                            /* groups.c */
void dd_settle_disputed_pss(dd_salvage *s);                     /* names.c */
void dd_complete_statics(dd_salvage *s);                        /* statics.c */
void dd_follow_calls(dd_salvage *s);                            /* names.c */
bool dd_take_statics(dd_salvage *s, dd_testimony *testimony);   /* donor.c */
void dd_restore_root_label(dd_salvage *s);                      /* statics.c */
void dd_settle_names(dd_salvage *s);                            /* names.c */
void dd_settle_root(dd_salvage *s);                             /* graph.c */
void dd_fit_pds(dd_salvage *s);                                 /* slots.c */
void dd_adopt_orphans(dd_salvage *s);                           /* orphans.c */
void dd_mend_cliques(dd_salvage *s);                            /* graph.c */
void dd_mend_totals(dd_salvage *s);                             /* totals.c */
void dd_finish_statics(dd_salvage *s);                          /* statics.c */

/* matcher.c: which PS of a donor each PS is. Returns false, with the report's objection set, if too
 * much contradicts the donor. */
typedef struct {
    uint32_t *ours;       /* By the donor's PS: the damaged profile's, DD_DID_NOT_RUN, or 0. */
    uint32_t *theirs;     /* The other way round. */
    const char **reasons; /* By the damaged profile's PS. */
} dd_matches;
#define DD_DID_NOT_RUN UINT32_MAX
bool dd_match_pss(dd_salvage *s, dd_testimony *testimony, dd_matches *matches);

/* statics.c: whether a PD has the slots and coverage points of a PS. */
bool dd_shape_fits(const dd_profile *p, const dd_shape *shape, uint32_t ps);

/* The same for a PD and its own PS. `fitting_ps` remembers, by shape, the PS that it last fitted.
 */
DD_INLINE bool dd_fits_its_ps(const dd_profile *p, uint32_t pd, uint32_t *fitting_ps)
{
    const dd_pd_row row = p->pd[pd];
    if (fitting_ps[row.shape] != row.ps && dd_shape_fits(p, &p->shapes[row.shape], row.ps)) {
        fitting_ps[row.shape] = row.ps;
    }
    return fitting_ps[row.shape] == row.ps;
}

static inline dd_css *dd_css_at(const dd_profile *p, uint32_t pd, uint32_t slot)
{
    return dd_css_of(p, dd_ps_of(p, pd), slot);
}

/* A normal slot holds only a call to the PS that its CSS names. */
static inline bool dd_can_hold(const dd_profile *p, uint32_t pd, uint32_t slot, uint32_t csd)
{
    const dd_css *css = dd_css_at(p, pd, slot);
    return css->kind != DD_NORMAL || css->callee == p->pd[p->callee[csd]].ps;
}

static inline void dd_mark_owned(const dd_profile *p, uint32_t csd, uint8_t slot_kind)
{
    p->marks[DD_CSD][csd] |= slot_kind == DD_NORMAL ? DD_OWNED | DD_IN_NORMAL_SLOT : DD_OWNED;
}

/* made_up.c makes records. Each function that returns a number returns the new row. */

/* A well-formed goal path that resolves in no procedure, and differs for each `nth`. */
dd_bytes dd_path_to_nowhere(dd_salvage *s, uint64_t nth);
/* A CSS for a slot. It is a normal one, unless these kinds of a shape have another there. */
uint32_t dd_make_css(dd_salvage *s, dd_run kinds, uint32_t slot);
/* Adds `count` such CSSs to a PS. */
void dd_add_csss(dd_salvage *s, uint32_t ps, uint32_t count, dd_run kinds);
/* Gives a PS new coverage points, for the caller to fill in. */
dd_point *dd_make_points(dd_salvage *s, uint32_t ps, uint32_t count);
/* Makes a row a numbered placeholder PS, with the CSSs and points for a PD of this shape. */
void dd_fill_ps(dd_salvage *s, uint32_t row, dd_shape shape);
/* A placeholder PS with no call sites. */
uint32_t dd_make_placeholder(dd_salvage *s, const char *name);
uint32_t dd_unknown_callee(dd_salvage *s);
/* Makes a row a PD of `ps`, or of the unknown callee if that would exceed the allowance. */
void dd_fill_pd(dd_salvage *s, uint32_t row, uint32_t ps);
uint32_t dd_make_pd(dd_salvage *s, uint32_t ps);
/* A CSD with DD_LINK_COUNTERS. */
uint32_t dd_make_link(dd_salvage *s, uint32_t callee);
void dd_push_entry(dd_task *task, dd_new_entries *list, uint32_t pd, dd_slot_entry entry);
/* Puts a CSD in a slot of a PD. Such additions take effect together, in dd_commit_entries. */
void dd_add_entry(dd_salvage *s, uint32_t pd, uint32_t slot, uint32_t csd);
/* The same in a list that takes any call: the root's, or an added call site of the PD's PS. */
void dd_add_call(dd_salvage *s, uint32_t pd, uint32_t csd);
/* A placeholder PD below `pd`, for calls whose callers are lost. */
uint32_t dd_make_lost_caller(dd_salvage *s, uint32_t pd);
void dd_commit_entries(dd_salvage *s);

#endif
