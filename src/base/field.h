/* The names of the fields of a file, so that a finding can say which one it means. */
#ifndef DD_BASE_FIELD_H
#define DD_BASE_FIELD_H

#define DD_FIELDS(X)                                                                               \
    X(FIELD_PROGRAM, "program name")                                                               \
    X(FIELD_FLAGS, "flags word")                                                                   \
    X(FIELD_TABLE_SIZE, "table size")                                                              \
    X(FIELD_TICKS, "ticks per second")                                                             \
    X(FIELD_INSTRUMENT_QUANTA, "instrumentation quanta")                                           \
    X(FIELD_USER_QUANTA, "user quanta")                                                            \
    X(FIELD_TOTAL_CALL_SEQS, "total of call_seqs")                                                 \
    X(FIELD_ROOT, "root")                                                                          \
    X(FIELD_TAG, "tag")                                                                            \
    X(FIELD_ID, "id")                                                                              \
    X(FIELD_CALL_KIND, "kind of call")                                                             \
    X(FIELD_CALLEE, "callee")                                                                      \
    X(FIELD_TYPE_SUBST, "type substitution")                                                       \
    X(FIELD_FILE, "file name")                                                                     \
    X(FIELD_LINE, "line number")                                                                   \
    X(FIELD_GOAL_PATH, "goal path")                                                                \
    X(FIELD_MASK, "counter mask")                                                                  \
    X(FIELD_STORED_CALLS, "call count")                                                            \
    X(FIELD_COUNTER, "counter")                                                                    \
    X(FIELD_LABEL_KIND, "kind of label")                                                           \
    X(FIELD_TYPE_NAME, "type name")                                                                \
    X(FIELD_MODULE, "module name")                                                                 \
    X(FIELD_DEF_MODULE, "defining module")                                                         \
    X(FIELD_NAME, "name")                                                                          \
    X(FIELD_ARITY, "arity")                                                                        \
    X(FIELD_MODE, "mode")                                                                          \
    X(FIELD_IN_INTERFACE, "interface flag")                                                        \
    X(FIELD_SLOT_COUNT, "number of call sites")                                                    \
    X(FIELD_SITE, "call site")                                                                     \
    X(FIELD_POINT_COUNT, "number of coverage points")                                              \
    X(FIELD_POINT_TYPE, "coverage point type")                                                     \
    X(FIELD_COVERAGE_COUNT, "coverage count")                                                      \
    X(FIELD_PS, "procedure")                                                                       \
    X(FIELD_ENTRY, "slot entry")                                                                   \
    X(FIELD_LIST_END, "end of a slot")                                                             \
    /* The rest are only in a procrep. */                                                          \
    X(FIELD_MARKER, "marker of a module or procedure")                                             \
    X(FIELD_STRING_TABLE, "string table")                                                          \
    X(FIELD_STRING_REF, "string reference")                                                        \
    X(FIELD_TYPE_REF, "type reference")                                                            \
    X(FIELD_BLOCK, "block")                                                                        \
    X(FIELD_LIST, "list")                                                                          \
    X(FIELD_WIDTH, "width of variables")                                                           \
    X(FIELD_TABLE_FLAGS, "flags byte")                                                             \
    X(FIELD_VARIABLE, "variable")                                                                  \
    X(FIELD_INST, "inst")                                                                          \
    X(FIELD_DET, "determinism")                                                                    \
    X(FIELD_GOAL, "kind of goal")                                                                  \
    X(FIELD_FLAG, "flag")                                                                          \
    X(FIELD_METHOD, "method number")                                                               \
    X(FIELD_NESTING, "nesting of goals")

#define DD_FIELD_CONSTANT(constant, name) constant,
#define DD_FIELD_NAME(constant, name) name,

typedef enum {
    DD_FIELDS(DD_FIELD_CONSTANT)
} dd_field;

static inline const char *dd_field_name(dd_field field)
{
    static const char *const names[] = {DD_FIELDS(DD_FIELD_NAME)};
    return names[field];
}

#endif
