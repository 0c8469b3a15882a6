#include "formats/totals.h"

#include <string.h>

enum {
    MOST_PROCS = 100, /* No file of the suite has this many. */
    COLUMNS = 1 + DD_COUNTER_COUNT
};

typedef struct {
    uint64_t of[MOST_PROCS][DD_COUNTER_COUNT];
    bool has_line[MOST_PROCS];
} totals;

/* Takes a line off the text. Returns how many numbers it has, or SIZE_MAX if it has anything else.
 */
static size_t take_line(dd_bytes *text, uint64_t numbers[COLUMNS])
{
    size_t count = 0;
    for (bool in_number = false; text->size > 0;) {
        const uint8_t byte = *text->data++;
        const bool is_digit = byte >= '0' && byte <= '9';
        text->size--;
        if (byte == '\n') {
            break;
        }
        count += is_digit && !in_number;
        in_number = is_digit;
        if (is_digit ? count > COLUMNS || numbers[count - 1] >= UINT64_MAX / 10
                     : byte != ' ' && byte != '\t' && byte != '\r') {
            return SIZE_MAX;
        }
        if (is_digit) {
            numbers[count - 1] = 10 * numbers[count - 1] + (byte & 0xfU);
        }
    }
    return count;
}

/* Returns what is wrong with the text, if anything. */
static phrase read_totals(dd_bytes text, totals *sums)
{
    phrase problem = {""};
    for (size_t line = 1; text.size > 0 && problem.text[0] == '\0'; line++) {
        uint64_t numbers[COLUMNS] = {0};
        const size_t count = take_line(&text, numbers);
        const uint64_t id = numbers[0];
        if (count != 0 && count != COLUMNS) {
            snprintf(problem.text, sizeof problem.text, "line %zu is not %d whole numbers", line,
                     COLUMNS);
        } else if (count != 0 && (id >= MOST_PROCS || sums->has_line[id])) {
            snprintf(problem.text, sizeof problem.text,
                     "line %zu is for procedure %" PRIu64 ", which %s", line, id,
                     id >= MOST_PROCS ? "the file lacks" : "had one");
        } else if (count != 0) {
            memcpy(sums->of[id], numbers + 1, sizeof sums->of[id]);
            sums->has_line[id] = true;
        }
    }
    return problem;
}

phrase difference_in_totals(dd_bytes printed, dd_bytes expected)
{
    totals found = {0};
    totals right = {0};
    read_totals(expected, &right);
    phrase problem = read_totals(printed, &found);
    for (size_t id = 0; id < MOST_PROCS; id++) {
        for (dd_counter i = 0; i < DD_COUNTER_COUNT && problem.text[0] == '\0'; i++) {
            if (!found.has_line[id] && right.of[id][i] != 0) {
                snprintf(problem.text, sizeof problem.text, "no line is for procedure %zu", id);
            } else if (found.of[id][i] != right.of[id][i]) {
                snprintf(problem.text, sizeof problem.text,
                         "procedure %zu has %" PRIu64 " %s, not %" PRIu64, id, right.of[id][i],
                         dd_counter_name(i), found.of[id][i]);
            }
        }
    }
    return problem;
}
