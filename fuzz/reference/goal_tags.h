/* The tags that start a goal in a procrep, as spec/procrep.md numbers them. */
#ifndef FUZZ_REFERENCE_GOAL_TAGS_H
#define FUZZ_REFERENCE_GOAL_TAGS_H

enum {
    CONJUNCTION = 1,
    DISJUNCTION,
    SWITCH,
    IF_THEN_ELSE,
    NEGATION,
    SCOPE,
    FIRST_ATOMIC,
    FOREIGN_CODE = 14,
    PLAIN_CALL = 17,
    LAST_ATOMIC = 19
};

#endif
