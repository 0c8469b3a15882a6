#include "data/ports.h"

#include "base/bytes.h"

static bool is_predicate(const dd_label *label, const char *module, const char *name,
                         uint64_t arity)
{
    return label->kind == DD_PREDICATE && label->arity == arity && dd_is_text(label->name, name) &&
           dd_is_text(label->module, module);
}

static bool unifies_or_compares(const dd_label *label)
{
    if (label->kind == DD_COMPILER_MADE) {
        return dd_is_text(label->name, "__Unify__") || dd_is_text(label->name, "__Compare__");
    }
    return is_predicate(label, "builtin", "unify_tuple", 2) ||
           is_predicate(label, "builtin", "compare_tuple", 3) ||
           is_predicate(label, "builtin", "compare_rep_tuple", 3);
}

dd_counting dd_counting_of(const dd_label *callee, uint8_t slot_kind)
{
    if (dd_is_placeholder(callee)) {
        return slot_kind == DD_HIGHER_ORDER ? DD_COUNTED_EITHER_WAY : DD_COUNTED_AS_CATCH;
    }
    if ((callee->mode == 4 || callee->mode == 5) &&
        is_predicate(callee, "exception", "builtin_catch", 3)) {
        return DD_COUNTED_AS_CATCH;
    }
    return slot_kind == DD_HIGHER_ORDER && unifies_or_compares(callee) ? DD_COUNTED_AS_CLOSURE
                                                                       : DD_COUNTED_ORDINARILY;
}
