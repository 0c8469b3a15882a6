#include "base/field.h"

const char *dd_field_name(dd_field field)
{
    static const char *const names[] = {
        [FIELD_PROGRAM] = "program name",
        [FIELD_FLAGS] = "flags word",
        [FIELD_TABLE_SIZE] = "table size",
        [FIELD_TICKS] = "ticks per second",
        [FIELD_INSTRUMENT_QUANTA] = "instrumentation quanta",
        [FIELD_USER_QUANTA] = "user quanta",
        [FIELD_TOTAL_CALL_SEQS] = "total of call_seqs",
        [FIELD_ROOT] = "root",
        [FIELD_TAG] = "tag",
        [FIELD_ID] = "id",
        [FIELD_CALL_KIND] = "kind of call",
        [FIELD_CALLEE] = "callee",
        [FIELD_TYPE_SUBST] = "type substitution",
        [FIELD_FILE] = "file name",
        [FIELD_LINE] = "line number",
        [FIELD_GOAL_PATH] = "goal path",
        [FIELD_MASK] = "counter mask",
        [FIELD_STORED_CALLS] = "call count",
        [FIELD_COUNTER] = "counter",
        [FIELD_LABEL_KIND] = "kind of label",
        [FIELD_TYPE_NAME] = "type name",
        [FIELD_MODULE] = "module name",
        [FIELD_DEF_MODULE] = "defining module",
        [FIELD_NAME] = "name",
        [FIELD_ARITY] = "arity",
        [FIELD_MODE] = "mode",
        [FIELD_IN_INTERFACE] = "interface flag",
        [FIELD_SLOT_COUNT] = "number of call sites",
        [FIELD_SITE] = "call site",
        [FIELD_POINT_COUNT] = "number of coverage points",
        [FIELD_POINT_TYPE] = "coverage point type",
        [FIELD_COVERAGE_COUNT] = "coverage count",
        [FIELD_PS] = "procedure",
        [FIELD_ENTRY] = "slot entry",
        [FIELD_LIST_END] = "end of a slot",
    };
    return names[field];
}
