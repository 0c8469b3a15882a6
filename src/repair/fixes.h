/* Each fix that repair can make, with the code of the fault that it mends and the report's words.
 * Whoever includes this list first defines FIX. journal.h says what the second column means. */
FIX(FIX_CRLF, DD_PROVED, DD_CRLF,
    "turned each CR LF back into LF; other offsets count without the CRs")
FIX(FIX_TEXT, DD_PROVED, DD_TEXT_CONVERSION,
    "turned the text back into bytes; other offsets count in those")
FIX(FIX_LOSSY_TEXT, DD_PLAUSIBLE, DD_TEXT_CONVERSION,
    "turned the text back into bytes, of which some are not known; other offsets count in the "
    "result")
FIX(FIX_REPEATED_START, DD_PLAUSIBLE, DD_JOINED_FILES,
    "left out a start that the file repeats; other offsets count from the repeat")
FIX(FIX_BYTE, DD_PLAUSIBLE, DD_GARBLED_BYTES,
    "made the one smallest edit that makes the file whole, at this byte")
FIX(FIX_HEADER, DD_PLAUSIBLE, DD_DAMAGED_START,
    "wrote a new header, with what was left of the old one")
FIX(FIX_TICKS, DD_PLAUSIBLE, DD_ZERO_TICKS, "assumed the usual 100 ticks per second")
FIX(FIX_LAYOUT, DD_PLAUSIBLE, DD_WRONG_LAYOUT,
    "gave the header the version and coverage mode of the records")
FIX(FIX_UNWRITTEN_SIZES, DD_PROVED, DD_WRITER_INTERRUPTED, "filled in the table sizes")
FIX(FIX_SIZES, DD_PLAUSIBLE, DD_TABLE_SIZE, "set the table sizes to the numbers of records")
FIX(FIX_CUT_SIZES, DD_STATICS_LOST, DD_TRUNCATED,
    "lowered the table sizes to what is left of the file")
FIX(FIX_SPARE_FLAGS, DD_PLAUSIBLE, DD_BAD_FLAGS, "cleared flag bits that mean nothing")
FIX(FIX_WORD_SIZE, DD_PLAUSIBLE, DD_BAD_FLAGS,
    "assumed the usual word size of 8; memory in bytes may be wrong")
FIX(FIX_MASK, DD_PLAUSIBLE, DD_BAD_MASK, "cleared mask bits that mean nothing")
FIX(FIX_STORED_CALLS, DD_PLAUSIBLE, DD_BAD_MASK, "dropped a stored call count")
FIX(FIX_RANGE, DD_PLAUSIBLE, DD_COUNTER_RANGE, "dropped an impossible count")
FIX(FIX_NUL, DD_PLAUSIBLE, DD_NUL_IN_STRING, "replaced each NUL in a string by a question mark")
FIX(FIX_NAME, DD_PLAUSIBLE, DD_BAD_NAME,
    "put \"damaged \" before a name, to make it an ordinary one")
FIX(FIX_GOAL_PATH, DD_PLAUSIBLE, DD_BAD_GOAL_PATH, "replaced a goal path by one that leads nowhere")
FIX(FIX_INTERFACE_FLAG, DD_PLAUSIBLE, DD_BAD_INTERFACE_FLAG,
    "set an interface flag to 1, as mdprof reads it")
FIX(FIX_POINT_TYPE, DD_PLAUSIBLE, DD_BAD_COVERAGE_TYPE,
    "gave a coverage point type 0 and a path that leads nowhere")
FIX(FIX_DUPLICATE_POINT, DD_PLAUSIBLE, DD_DUPLICATE_COVERAGE_POINT,
    "gave a coverage point a path that leads nowhere")
FIX(FIX_DOUBLED_BLOCK, DD_PROVED, DD_DUPLICATE_ID,
    "dropped a block that was written twice; other offsets count without it")
FIX(FIX_REPEAT, DD_PLAUSIBLE, DD_DUPLICATE_ID, "dropped a repeated record")
FIX(FIX_SECOND_RECORD, DD_PLAUSIBLE, DD_DUPLICATE_ID,
    "gave a record whose id is taken or 0 an id of its own")
FIX(FIX_SECOND_CSD, DD_PLAUSIBLE, DD_DUPLICATE_ID,
    "dropped one of two differing records with one id")
FIX(FIX_DISPUTED_PS, DD_PLAUSIBLE, DD_DUPLICATE_ID,
    "made a placeholder for an id that two procedures fit equally")
FIX(FIX_BY_POSITION, DD_PLAUSIBLE, DD_BAD_ID,
    "connected a record by its place in the file, not by its damaged id")
FIX(FIX_DOUBTED_CSD, DD_PLAUSIBLE, DD_GARBLED_BYTES,
    "did not believe a call at the edge of the damage")
FIX(FIX_LOST_PS, DD_STATICS_LOST, DD_UNWRITTEN_PROCS, "made a placeholder for a lost procedure")
FIX(FIX_LOST_STATICS, DD_STATICS_LOST, DD_UNWRITTEN_PROCS,
    "took the procedures and call sites from the donor")
FIX(FIX_OTHER_STATICS, DD_PLAUSIBLE, DD_DONOR_MISMATCH,
    "replaced changed procedures and call sites by the donor's; that proves them, but not the "
    "measurements")
FIX(FIX_ALL_STATICS, DD_PROVED, DD_UNWRITTEN_PROCS,
    "wrote the missing procedures and call sites from the donor; this rests on your word that it "
    "is of the same executable")
FIX(FIX_MERGED, DD_PROVED, DD_GARBLED_BYTES,
    "took what is damaged here from the copies, on your word that they are of this file; other "
    "offsets count in the result")
FIX(FIX_UNDECIDED, DD_PLAUSIBLE, DD_GARBLED_BYTES,
    "kept a record that the copies do not decide, or that only a damaged stretch has")
FIX(FIX_LOST_CSS, DD_STATICS_LOST, DD_UNDEFINED_ID, "made a call site with line 0 for a lost one")
FIX(FIX_UNOWNED_CSS, DD_STATICS_LOST, DD_UNOWNED_CSS, "dropped a call site that no procedure lists")
FIX(FIX_RENAMED_PD, DD_PLAUSIBLE, DD_CALLEE_MISMATCH,
    "gave a context the procedure that its call site and its own calls agree on")
FIX(FIX_UNNAMED_PD, DD_PLAUSIBLE, DD_CALLEE_MISMATCH,
    "gave a context a placeholder, since the records disagree on its procedure")
FIX(FIX_WRONG_CALLEE, DD_PLAUSIBLE, DD_CALLEE_MISMATCH,
    "took a call away from a context that it cannot have led to")
FIX(FIX_CSS_CALLEE, DD_PLAUSIBLE, DD_CALLEE_MISMATCH,
    "gave a call site the callee that most of its calls have")
FIX(FIX_SHAPE, DD_PLAUSIBLE, DD_SLOT_COUNT_MISMATCH,
    "gave a context the slots and coverage points of its procedure")
FIX(FIX_LOST_CSD, DD_PLAUSIBLE, DD_UNDEFINED_ID, "took a lost call out of its slot")
FIX(FIX_LOST_PD, DD_PLAUSIBLE, DD_UNDEFINED_ID, "gave a call an empty context for its lost one")
FIX(FIX_SHARED_CSD, DD_PLAUSIBLE, DD_SHARED_CSD, "left a call in only one of its slots")
FIX(FIX_MISPLACED_CSD, DD_PLAUSIBLE, DD_CALLEE_MISMATCH,
    "moved a call that does not fit its call site to an added site of its caller")
FIX(FIX_ORPHAN, DD_PLAUSIBLE, DD_UNOWNED_CSD,
    "hung what lost its caller below the nearest context that it is known to have been under")
FIX(FIX_ROOT_LABEL, DD_STATICS_LOST, DD_UNWRITTEN_PROCS,
    "gave the root the one label that a root can have")
FIX(FIX_ROOT, DD_PLAUSIBLE, DD_BAD_ROOT, "found or made a proper root")
FIX(FIX_ROOT_CALLED, DD_PLAUSIBLE, DD_ROOT_CALLED,
    "gave a call to the root an empty context of its own")
FIX(FIX_SECOND_ENTRY, DD_PLAUSIBLE, DD_CLIQUE_ENTRIES,
    "gave a second call into a clique an empty context of its own")
FIX(FIX_CALL_SEQS, DD_PLAUSIBLE, DD_CALLS_MISMATCH,
    "took call_seqs from the port counts, which the header's sum agrees with")
FIX(FIX_PORTS, DD_PLAUSIBLE, DD_CALLS_MISMATCH,
    "set a call's only port count to its call_seqs, which the header's sum agrees with")
FIX(FIX_UNSURE_COUNTERS, DD_PLAUSIBLE, DD_CALLS_MISMATCH,
    "dropped the counts of a call, since they contradict each other")
FIX(FIX_UNCONFIRMED_COUNTERS, DD_PLAUSIBLE, DD_GARBLED_BYTES,
    "dropped the counts of a damaged call, since nothing confirms them")
FIX(FIX_MISSING_CALL_SEQS, DD_PLAUSIBLE, DD_CALL_SEQS_SUM,
    "put the call_seqs that the header has beyond the calls' on a placeholder")
FIX(FIX_TOTAL_CALL_SEQS, DD_PLAUSIBLE, DD_CALL_SEQS_SUM,
    "set the header's call_seqs to the sum of the calls'")
FIX(FIX_MISSING_QUANTA, DD_PLAUSIBLE, DD_QUANTA_SUM,
    "put the quanta of lost calls, and of any time outside Mercury, on a placeholder")
FIX(FIX_TOTAL_QUANTA, DD_PLAUSIBLE, DD_QUANTA_SUM,
    "set the header's user quanta to the sum of the calls'")
#undef FIX
