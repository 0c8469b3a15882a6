#include "data/goal_path.h"

#include "base/bytes.h"

enum {
    MOST_DIGITS = 18
}; /* So that the number fits mdprof's integers. */

/* These three return where the thing ends, or NULL if it is misspelled. The text must hold a ';',
 * at which they all stop, so they need not watch for its end. */

DD_INLINE const uint8_t *past_decimal(const uint8_t *start, uint64_t *number)
{
    const uint8_t *at = start;
    for (*number = 0; *at - (unsigned)'0' <= 9; at++) {
        *number = *number * 10 + (*at & 0xfU);
    }
    const ptrdiff_t digits = at - start;
    return digits == 1 || (digits > 1 && digits <= MOST_DIGITS && *start != '0') ? at : NULL;
}

DD_INLINE const uint8_t *past_operands(const uint8_t *at, dd_step *step)
{
    switch (step->letter) {
    case 'c':
    case 'd':
    case 'o':
        return past_decimal(at, &step->number);
    case 's':
        at = past_decimal(at, &step->number);
        if (at == NULL || *at != '-') {
            return NULL;
        }
        return at[1] == 'n' && at[2] == 'a' ? at + 3 : past_decimal(at + 1, &step->functors);
    case 'q':
        step->number = *at == '!';
        return at + step->number;
    case '?':
    case 't':
    case 'e':
    case '~':
    case 'r':
    case '=':
    case 'a':
        return at;
    default:
        return NULL;
    }
}

DD_INLINE const uint8_t *past_step(const uint8_t *at, dd_step *step)
{
    *step = (dd_step){.letter = *at, .functors = UINT64_MAX};
    at = past_operands(at + 1, step);
    return at != NULL && *at == ';' ? at + 1 : NULL;
}

static bool ends_step(dd_bytes path)
{
    return path.size > 0 && path.data[path.size - 1] == ';';
}

bool dd_take_step(dd_bytes *path, dd_step *step)
{
    const bool has_end = ends_step(*path) || dd_find(*path, 0, ";") < path->size;
    const uint8_t *end = has_end ? past_step(path->data, step) : NULL;
    if (end != NULL) {
        *path = dd_after(*path, (size_t)(end - path->data));
    }
    return end != NULL;
}

bool dd_is_goal_path(dd_bytes path)
{
    if (!ends_step(path)) {
        return path.size == 0;
    }
    const uint8_t *at = path.data;
    for (dd_step step; at != NULL && at < path.data + path.size;) {
        at = past_step(at, &step);
    }
    return at != NULL;
}

bool dd_leads_nowhere(dd_bytes path)
{
    return dd_has_prefix(path, DD_NOWHERE);
}

/* The place of the next byte that says which goal is meant, which leaves out the "-M" of a step. */
static size_t skip_functors(dd_bytes path, size_t at)
{
    for (const bool skips = at < path.size && path.data[at] == '-';
         skips && at < path.size && path.data[at] != ';';) {
        at++;
    }
    return at;
}

int dd_compare_goals(dd_bytes a, dd_bytes b)
{
    size_t i = skip_functors(a, 0);
    size_t j = skip_functors(b, 0);
    while (i < a.size && j < b.size && a.data[i] == b.data[j]) {
        i = skip_functors(a, i + 1);
        j = skip_functors(b, j + 1);
    }
    return dd_compare_numbers(i < a.size ? a.data[i] + 1U : 0, j < b.size ? b.data[j] + 1U : 0);
}

uint64_t dd_hash_goal(dd_bytes path)
{
    uint64_t hash = 0;
    for (size_t at = skip_functors(path, 0); at < path.size; at = skip_functors(path, at + 1)) {
        hash = hash * 33 + path.data[at];
    }
    return hash;
}

int dd_compare_points(const void *context, uint32_t a, uint32_t b)
{
    const dd_point *points = context;
    const int order = dd_compare_bytes(points[a].goal_path, points[b].goal_path);
    return order != 0 ? order : dd_compare_numbers(points[a].type, points[b].type);
}
