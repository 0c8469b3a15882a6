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

int dd_compare_points(const void *context, uint32_t a, uint32_t b)
{
    const dd_point *points = context;
    const int order = dd_compare_bytes(points[a].goal_path, points[b].goal_path);
    return order != 0 ? order : dd_compare_numbers(points[a].type, points[b].type);
}
