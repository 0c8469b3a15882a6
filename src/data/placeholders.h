/* The procedures that repair makes up, by which a profile says what it lacks. */
#ifndef DD_DATA_PLACEHOLDERS_H
#define DD_DATA_PLACEHOLDERS_H

#include "data/model.h"

/* No Mercury module can have this name. */
#define DD_PLACEHOLDER_MODULE "lost+found"

/* These get the call_seqs of lost calls, and the quanta that no call has. */
#define DD_LOST_CALLS "placeholder_for_lost_calls"
#define DD_UNACCOUNTED_TIME "placeholder_for_unaccounted_time"

bool dd_has_placeholders(const dd_profile *profile);

/* The call site that repair adds to a PS as its last, for calls that fit no other. */
dd_css dd_added_site(void);
bool dd_has_added_site(const dd_profile *profile, const dd_ps_row *ps);

/* The PS of the placeholder with this name, or of any if that is NULL; 0 if there is none. */
uint32_t dd_find_placeholder(const dd_profile *profile, const char *name);

typedef struct {
    bool any;           /* The profile lacks calls. */
    uint64_t call_seqs; /* By the header's word. */
    uint64_t quanta;
    bool share_is_known; /* The header's call_seqs was there to be believed, and has not wrapped. */
    bool time_is_known;
} dd_losses;

dd_losses dd_losses_of(const dd_profile *profile);

/* Whether the header's call_seqs may be 2^32 too low, when the calls of these quanta are lost. */
bool dd_total_may_have_wrapped(const dd_header *header, uint64_t lost_quanta);

#endif
