/* The names of the fields of a file, so that a finding can say which one it means. */
#ifndef DD_BASE_FIELD_H
#define DD_BASE_FIELD_H

typedef enum {
    FIELD_PROGRAM,
    FIELD_FLAGS,
    FIELD_TABLE_SIZE,
    FIELD_TICKS,
    FIELD_INSTRUMENT_QUANTA,
    FIELD_USER_QUANTA,
    FIELD_TOTAL_CALL_SEQS,
    FIELD_ROOT,
    FIELD_TAG,
    FIELD_ID,
    FIELD_CALL_KIND,
    FIELD_CALLEE,
    FIELD_TYPE_SUBST,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_GOAL_PATH,
    FIELD_MASK,
    FIELD_STORED_CALLS,
    FIELD_COUNTER,
    FIELD_LABEL_KIND,
    FIELD_TYPE_NAME,
    FIELD_MODULE,
    FIELD_DEF_MODULE,
    FIELD_NAME,
    FIELD_ARITY,
    FIELD_MODE,
    FIELD_IN_INTERFACE,
    FIELD_SLOT_COUNT,
    FIELD_SITE,
    FIELD_POINT_COUNT,
    FIELD_POINT_TYPE,
    FIELD_COVERAGE_COUNT,
    FIELD_PS,
    FIELD_ENTRY,
    FIELD_LIST_END,
} dd_field;

const char *dd_field_name(dd_field field);

#endif
