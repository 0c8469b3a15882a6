/* Tries the known injuries on every profile that the `injury` fuzz target can draw. */
#include "injury_case.h"

int main(void)
{
    for (uint32_t number = 0; number < KNOWN_PROFILES; number++) {
        try_known_injuries(number);
    }
    return 0;
}
