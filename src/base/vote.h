/* Boyer and Moore's vote. Each voice for another choice cancels one for the leader, so a choice
 * that has over half of all voices is left at the end. */
#ifndef DD_BASE_VOTE_H
#define DD_BASE_VOTE_H

#include <stdint.h>

typedef struct {
    uint32_t choice;
    uint32_t lead;
} dd_vote;

static inline void dd_add_vote(dd_vote *vote, uint32_t choice)
{
    vote->choice = vote->lead == 0 ? choice : vote->choice;
    vote->lead += vote->choice == choice ? 1 : UINT32_MAX;
}

#endif
