#include "base/cursor.h"

dd_scanned dd_scan_number(const uint8_t *at, const uint8_t *end)
{
    dd_scanned number = {0, at};
    while (number.end < end) {
        const uint8_t byte = *number.end++;
        if (number.value >> 56 != 0) {
            return (dd_scanned){DD_OVERLONG, number.end};
        }
        number.value = number.value << 7 | (byte & 0x7fU);
        if (byte < 0x80) {
            return number;
        }
    }
    return (dd_scanned){DD_UNFINISHED, number.end};
}
