/* libdeepdata: reads, checks and writes the files of Mercury's deep profiler.
 *
 * The library works on bytes in memory. It never prints, exits, opens a file or keeps global
 * state, so separate calls may run in separate threads. */
#ifndef DEEPDATA_H
#define DEEPDATA_H

#include "deepdata/base.h"
#include "deepdata/builds.h"
#include "deepdata/caveats.h"
#include "deepdata/check.h"
#include "deepdata/edit.h"
#include "deepdata/findings.h"
#include "deepdata/graph_notes.h"
#include "deepdata/merge.h"
#include "deepdata/mutate.h"
#include "deepdata/procedure.h"
#include "deepdata/procrep.h"
#include "deepdata/profile.h"
#include "deepdata/records.h"
#include "deepdata/repair.h"
#include "deepdata/report.h"
#include "deepdata/shrink.h"
#include "deepdata/versions.h"
#include "deepdata/walk.h"

#endif
