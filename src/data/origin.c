/* Each optimisation wraps the name of the procedure that it copies, so a name is peeled from the
 * outside. UnusedArgs__pred__loop_inv__pred__sum__ho3__54__1_0__[2]_0 loses UnusedArgs, loop_inv
 * and __ho3 in turn, which leaves sum. spec/format.md lists the patterns. */
#include "data/origin.h"

#include "base/hash.h"

/* In an ending, # is a number that edits change, and % is a mode, which they do not. In the same
 * way ? and * stand for all that follows an opening bracket. */
typedef struct {
    const char *start; /* Unless it is empty, "pred__" or the like follows. */
    const char *ending;
    bool changes_arity;
} wrapping;

static const wrapping wrappings[] = {
    {"", "__ho#", false},
    {"UnusedArgs__", "__[?]_%", false},
    {"TypeSpecOf__", "__[*]_%_#", false},
    {"TypeSpecOf__", "__[*]_#", false},
    {"TypeSpecOf__", "__[*]", false},
    {"loop_inv__", "__#__#_%", true},
    {"tupling__", "__#__#_%", true},
    {"untupling__", "__#__#_%", true},
    {"AccFrom__", "__#__#", true},
    {"DeforestationIn__", "__#__#", true},
    {"LCMC__", "__#", true},
};

/* These remove something from the end of a name, and return it. */
static dd_bytes take_from(dd_bytes *name, size_t start)
{
    const dd_bytes taken = dd_after(*name, start);
    name->size = start;
    return taken;
}

static dd_bytes take_digits(dd_bytes *name)
{
    size_t start = name->size;
    while (start > 0 && name->data[start - 1] >= '0' && name->data[start - 1] <= '9') {
        start--;
    }
    return take_from(name, start);
}

static dd_bytes take_list(dd_bytes *name)
{
    size_t start = name->size;
    while (start > 0 && name->data[start - 1] != '[') {
        start--;
    }
    return take_from(name, start);
}

/* Adds the stable parts of the ending to `hash`. If it fails, both are left half done. */
static bool strip_ending(dd_bytes *name, const char *ending, uint64_t *hash)
{
    for (size_t i = strlen(ending); i-- > 0;) {
        const char c = ending[i];
        if (name->size == 0) {
            return false;
        }
        const bool is_number = c == '#' || c == '%';
        const bool is_list = c == '?' || c == '*';
        const dd_bytes part = is_number ? take_digits(name)
                              : is_list ? take_list(name)
                                        : take_from(name, name->size - 1);
        if (is_number ? part.size == 0 : !is_list && part.data[0] != (uint8_t)c) {
            return false;
        }
        *hash = c == '%' || c == '*' ? dd_hash_bytes(*hash, part) : *hash;
    }
    return name->size > 0;
}

static bool strip_start(dd_bytes *name, const char *start)
{
    return dd_strip_prefix(name, start) &&
           (dd_strip_prefix(name, "pred__") || dd_strip_prefix(name, "func__") ||
            dd_strip_prefix(name, "pred_or_func__"));
}

static bool peel(dd_origin *origin)
{
    for (size_t i = 0; i < DD_COUNT_OF(wrappings); i++) {
        const wrapping *w = &wrappings[i];
        const bool is_for_closure = w->start[0] == '\0';
        dd_bytes name = origin->original;
        uint64_t steps = dd_hash_number(origin->steps, i);
        if ((is_for_closure || strip_start(&name, w->start)) &&
            strip_ending(&name, w->ending, &steps)) {
            origin->original = name;
            origin->steps = steps;
            origin->is_for_closure |= is_for_closure;
            origin->has_other_arity |= w->changes_arity;
            return true;
        }
    }
    return false;
}

/* Removes a number and the separator before it. */
static bool strip_number(dd_bytes *name, const char *separator, uint64_t *number)
{
    const dd_bytes digits = take_digits(name);
    *number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        *number = *number * 10 + (digits.data[i] & 0xfU);
    }
    return digits.size > 0 && strip_ending(name, separator, &(uint64_t){0});
}

static bool read_lambda_of_procedure(dd_origin *o)
{
    o->lambda = DD_LAMBDA_OF_PROCEDURE;
    return strip_start(&o->source, "IntroducedFrom__") && strip_number(&o->source, "__", &o->nth) &&
           strip_number(&o->source, "__", &o->line);
}

/* A user's own lambda_lift_2 is no lambda, so FILE must end as the name of a module's file does. */
static bool read_lambda_of_file(dd_origin *o)
{
    o->lambda = DD_LAMBDA_OF_FILE;
    if (!dd_strip_prefix(&o->source, "lambda")) {
        return false;
    }
    while (o->source.size > 0 && o->source.data[0] >= '0' && o->source.data[0] <= '9') {
        o->nth = o->nth * 10 + (o->source.data[0] & 0xfU);
        o->source = dd_after(o->source, 1);
    }
    if (!dd_strip_prefix(&o->source, "_") || !strip_number(&o->source, "_", &o->line)) {
        return false;
    }
    static const char *const extensions[] = {"_m", "_opt", "_moo"};
    for (size_t i = 0; i < DD_COUNT_OF(extensions); i++) {
        dd_bytes file = o->source;
        if (strip_ending(&file, extensions[i], &(uint64_t){0})) {
            return true;
        }
    }
    return false;
}

dd_origin dd_origin_of(const dd_label *label)
{
    dd_origin origin = {.original = label->name, .source = label->name};
    if (label->kind == DD_COMPILER_MADE) {
        return origin;
    }
    while (peel(&origin)) {
        origin.is_copy = true;
    }
    origin.source = origin.original;
    dd_origin lambda = origin;
    if (read_lambda_of_procedure(&lambda)) {
        return lambda;
    }
    lambda = origin;
    return read_lambda_of_file(&lambda) ? lambda : origin;
}
