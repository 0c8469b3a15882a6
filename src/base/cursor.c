#include "base/cursor.h"

dd_scanned dd_scan_number(const uint8_t *at, const uint8_t *end, bool passes_overlong)
{
    dd_scanned number = {0, at};
    for (bool overlong = false; number.end < end;) {
        const uint8_t byte = *number.end++;
        overlong |= number.value >> 56 != 0;
        if (overlong && !passes_overlong) {
            return (dd_scanned){DD_OVERLONG, number.end};
        }
        number.value = (overlong ? 0x100 : number.value << 7) | (byte & 0x7fU);
        if (byte < 0x80) {
            return number;
        }
    }
    return (dd_scanned){DD_UNFINISHED, number.end};
}
