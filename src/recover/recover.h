/* Reading a damaged file. */
#ifndef DD_RECOVER_RECOVER_H
#define DD_RECOVER_RECOVER_H

#include "read/reader.h"

/* start.c: reads all true records of a file, whatever its first line and header hold. `begun` is
 * NULL, or a reader that has stopped at damage after a usual header. */
dd_reading dd_read_damaged_file(dd_task *task, dd_bytes input, dd_detail detail, dd_reader *begun);

/* damage.c: reads on from where a reader has stopped. The records in `foreign` are known to be
 * another run's. A reader that stores no PDs and CSDs gives up at damage that would need them. */
dd_reading dd_read_past_damage(dd_reader *reader, dd_place foreign);

#endif
