/* Each procedure fits a typed name more or less closely, and the name stands for those that fit
 * best. So `list.map` is the library's even where a module `tree.list` has a `map` too. */
#include "report/find.h"

#include "base/bytes.h"
#include "base/sort.h"
#include "data/cliques.h"
#include "data/origin.h"
#include "report/names.h"

/* dd_frame_names numbers all but the first of the procedures that display alike. This is how a user
 * asks for the first alone. */
static const char first_number[] = " #1";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether `wanted` is `name`, whole or less its mode, or its arity and mode. */
static bool abbreviates(const char *wanted, const char *name)
{
    const char *endings = strchr(wanted, '/') != NULL ? "/+-" : "/";
    return starts_with(name, wanted) && strchr(endings, name[strlen(wanted)]) != NULL;
}

/* The module comes first in a name, except in one such as "Unify for list.list/1". */
static bool abbreviates_without_module(const char *wanted, const char *name, const dd_label *label)
{
    const dd_bytes text = dd_bytes_of(name);
    const size_t start =
        label->kind == DD_COMPILER_MADE ? dd_find(text, 0, " for ") + strlen(" for ") : 0;
    if (start > text.size || strncmp(name, wanted, start) != 0) {
        return false;
    }
    const size_t last_dot = start + strlen(dd_name_from(label->module).text);
    for (size_t at = start; at <= last_dot && at < text.size; at++) {
        if (name[at] == '.' && abbreviates(wanted + start, name + at + 1)) {
            return true;
        }
    }
    return false;
}

static dd_fit fit_as_shown(const char *wanted, const dd_label *label)
{
    const dd_name name = dd_name_of(label);
    if (abbreviates(wanted, name.text)) {
        return DD_FITS_WITH_MODULE;
    }
    return abbreviates_without_module(wanted, name.text, label) ? DD_FITS_WITHOUT_MODULE
                                                                : DD_FITS_NOT;
}

static dd_fit better(dd_fit a, dd_fit b)
{
    return a > b ? a : b;
}

/* The source knows no modes, so a name with one is only as shown. That lets a user ask for a
 * procedure without its copies. A lambda's whole name ends with its arity, which serves likewise.
 */
static bool may_be_as_in_source(const char *wanted, const dd_origin *origin)
{
    const char *arity = strrchr(wanted, '/');
    return arity == NULL || (strchr(arity, '-') == NULL && !origin->has_other_arity &&
                             origin->lambda == DD_NO_LAMBDA);
}

dd_fit dd_fit_of(const char *wanted, const dd_label *label)
{
    dd_fit fit = fit_as_shown(wanted, label);
    const dd_origin origin = dd_origin_of(label);
    if (!may_be_as_in_source(wanted, &origin)) {
        return fit;
    }
    dd_label source = *label;
    source.name = origin.original;
    fit = origin.is_copy ? better(fit, fit_as_shown(wanted, &source)) : fit;
    /* A function's label counts its result, and its declaration does not. */
    if (source.kind == DD_FUNCTION && source.arity > 0) {
        source.kind = DD_PREDICATE;
        source.arity--;
        fit = better(fit, fit_as_shown(wanted, &source));
    }
    return fit;
}

/* What a frame name needs after it to stand for its procedure alone, whatever the others' names. */
static const char *missing_number(const dd_label *label, const char *frame_name)
{
    return strcmp(frame_name, dd_name_of(label).text) == 0 ? first_number : "";
}

static dd_fit fit_in_profile(const char *wanted, const dd_label *label, const char *frame_name)
{
    if (starts_with(wanted, frame_name) &&
        strcmp(wanted + strlen(frame_name), missing_number(label, frame_name)) == 0) {
        return DD_FITS_WITH_NUMBER;
    }
    return dd_fit_of(wanted, label);
}

/* By PS. */
static bool *find_those_that_ran(dd_task *task, const dd_profile *p)
{
    bool *ran = dd_alloc(task, (size_t)dd_last(p, DD_PS) + 1, sizeof *ran);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        ran[p->pd[pd].ps] = true;
    }
    return ran;
}

static dd_naming naming_of(const dd_profile *p, const dd_fit *fits, dd_fit best, const bool *ran)
{
    dd_naming naming = DD_NAMES_UNUSED;
    const dd_label *first = NULL;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        const dd_label *label = &p->ps[ps].label;
        if (fits[ps] != best || !ran[ps]) {
            continue;
        }
        if (first != NULL && best == DD_FITS_WITHOUT_MODULE &&
            !dd_same_bytes(label->module, first->module)) {
            return DD_NAMES_SEVERAL;
        }
        naming = first == NULL ? DD_NAMES_ONE : DD_NAMES_FAMILY;
        first = first == NULL ? label : first;
    }
    return naming;
}

dd_resolution dd_resolve_name(dd_task *task, const dd_profile *profile, const char *wanted)
{
    const size_t rows = (size_t)dd_last(profile, DD_PS) + 1;
    dd_resolution r = {.is_named = dd_alloc(task, rows, sizeof *r.is_named),
                       .ran = find_those_that_ran(task, profile),
                       .names = dd_frame_names(task, profile)};
    dd_fit *fits = dd_alloc(task, rows, sizeof *fits);
    dd_fit best = DD_FITS_NOT;
    for (size_t ps = 1; ps < rows; ps++) {
        fits[ps] = fit_in_profile(wanted, &profile->ps[ps].label, r.names[ps]);
        best = better(best, fits[ps]);
    }
    r.naming = best == DD_FITS_NOT ? DD_NAMES_NOTHING : naming_of(profile, fits, best, r.ran);
    for (size_t ps = 1; ps < rows; ps++) {
        r.is_named[ps] = best == DD_FITS_NOT
                             ? r.ran[ps] && *wanted != '\0' && strstr(r.names[ps], wanted) != NULL
                             : fits[ps] == best && (r.ran[ps] || r.naming == DD_NAMES_UNUSED);
    }
    dd_free(fits);
    return r;
}

static int compare_names(const void *context, uint32_t a, uint32_t b)
{
    const dd_resolution *r = context;
    return strcmp(r->names[a], r->names[b]);
}

/* The candidates, and all others that ran, since a candidate's name might stand for them too. */
static dd_rows sort_rivals(dd_task *task, const dd_profile *p, const dd_resolution *r)
{
    dd_rows rivals = {0};
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        if (r->is_named[ps] || r->ran[ps]) {
            dd_push_row(task, &rivals, ps);
        }
    }
    dd_sort(task, rivals.items, rivals.count, compare_names, r);
    return rivals;
}

/* Whether the nth rival's name also stands for another. Those that begin with it follow it. */
static bool is_shared(const dd_profile *p, const dd_resolution *r, dd_rows rivals, uint32_t nth)
{
    const char *name = r->names[rivals.items[nth]];
    for (uint32_t i = nth + 1; i < rivals.count; i++) {
        if (!starts_with(r->names[rivals.items[i]], name)) {
            break;
        }
        if (fit_in_profile(name, &p->ps[rivals.items[i]].label, r->names[rivals.items[i]]) ==
            DD_FITS_WITH_MODULE) {
            return true;
        }
    }
    return false;
}

static void point_at_strings(dd_candidates *list)
{
    const char *next = list->text;
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].name = next;
        next += strlen(next) + 1;
        list->items[i].file = next;
        next += strlen(next) + 1;
    }
}

dd_candidates dd_list_candidates(dd_task *task, const dd_profile *profile, dd_resolution resolved)
{
    const dd_rows rivals = sort_rivals(task, profile, &resolved);
    dd_candidates list = {.naming = resolved.naming};
    dd_output strings = {.task = task};
    for (uint32_t i = 0; i < rivals.count; i++) {
        const uint32_t id = rivals.items[i];
        if (resolved.is_named[id]) {
            const char *name = resolved.names[id];
            dd_append(&strings, dd_bytes_of(name));
            if (is_shared(profile, &resolved, rivals, i)) {
                dd_append(&strings, dd_bytes_of(missing_number(&profile->ps[id].label, name)));
            }
            dd_append_byte(&strings, 0);
            dd_append(&strings, dd_bytes_of(dd_name_from(profile->ps[id].file).text));
            dd_append_byte(&strings, 0);
            list.items = dd_grow(task, list.items, list.count + 1, sizeof *list.items);
            list.items[list.count++] = (dd_candidate){.proc = id, .line = profile->ps[id].line};
        }
    }
    list.text = (char *)strings.data;
    point_at_strings(&list);
    dd_keep(list.items);
    dd_keep(list.text);
    return list;
}

static dd_status find_procedures(dd_task *task, const dd_profile *profile, const char *name,
                                 dd_candidates *candidates)
{
    *candidates = dd_list_candidates(task, profile, dd_resolve_name(task, profile, name));
    return DD_OK;
}

dd_status dd_find_procedures(const dd_profile *profile, const char *name, dd_candidates *candidates,
                             const dd_options *options)
{
    *candidates = (dd_candidates){0};
    DD_RETURN_AS_TASK(options, NULL, find_procedures(task, profile, name, candidates));
}

void dd_candidates_free(dd_candidates *candidates)
{
    dd_free(candidates->items);
    dd_free(candidates->text);
    *candidates = (dd_candidates){0};
}
