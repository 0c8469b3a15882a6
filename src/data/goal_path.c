#include "data/goal_path.h"

#include "base/bytes.h"

enum {
    MOST_DIGITS = 18
}; /* So that the number fits mdprof's integers. */

static bool take_decimal(dd_bytes *path, uint64_t *number)
{
    size_t digits = 0;
    *number = 0;
    while (digits < path->size && path->data[digits] >= '0' && path->data[digits] <= '9') {
        *number = *number * 10 + (path->data[digits++] & 0xfU);
    }
    const bool leading_zero = digits > 1 && path->data[0] == '0';
    *path = dd_after(*path, digits);
    return digits > 0 && digits <= MOST_DIGITS && !leading_zero;
}

static bool take_operands(dd_bytes *path, dd_step *step)
{
    switch (step->letter) {
    case 'c':
    case 'd':
    case 'o':
        return take_decimal(path, &step->number);
    case 's':
        return take_decimal(path, &step->number) && dd_strip_prefix(path, "-") &&
               (dd_strip_prefix(path, "na") || take_decimal(path, &step->functors));
    case 'q':
        step->number = dd_strip_prefix(path, "!");
        return true;
    default:
        return step->letter != 0 && strchr("?te~r=a", step->letter) != NULL;
    }
}

bool dd_take_step(dd_bytes *path, dd_step *step)
{
    if (path->size == 0) {
        return false;
    }
    *step = (dd_step){.letter = path->data[0], .functors = UINT64_MAX};
    dd_bytes rest = dd_after(*path, 1);
    if (!take_operands(&rest, step) || !dd_strip_prefix(&rest, ";")) {
        return false;
    }
    *path = rest;
    return true;
}

bool dd_is_goal_path(dd_bytes path)
{
    dd_step step;
    while (dd_take_step(&path, &step)) {
    }
    return path.size == 0;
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
