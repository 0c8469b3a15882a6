/* Resolving a name that a user typed. docs/show.md gives the rules. */
#ifndef DD_REPORT_FIND_H
#define DD_REPORT_FIND_H

#include "data/model.h"
#include "deepdata/procedure.h"

/* How closely a name fits a procedure. It stands for those that it fits best. */
typedef enum {
    DD_FITS_NOT,
    DD_FITS_WITHOUT_MODULE,
    DD_FITS_WITH_MODULE,
    DD_FITS_WITH_NUMBER, /* Only a profile numbers its procedures, so dd_fit_of never gives this. */
} dd_fit;

dd_fit dd_fit_of(const char *wanted, const dd_label *label);

typedef struct {
    dd_naming naming;
    bool *is_named;           /* By PS. If any of the candidates ran, only those are set. */
    const bool *ran;          /* By PS. */
    const char *const *names; /* What dd_frame_names gave. */
} dd_resolution;

dd_resolution dd_resolve_name(dd_task *task, const dd_profile *profile, const char *wanted);

/* The result outlives the task, so this must be the task's last step that can fail. */
dd_candidates dd_list_candidates(dd_task *task, const dd_profile *profile, dd_resolution resolved);

#endif
