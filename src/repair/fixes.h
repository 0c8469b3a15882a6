/* Each fix that repair can make, with the code of the fault that it mends and the report's words.
 * Whoever includes this list first defines what to make of an EXACT row and of a LOSSY one. */
EXACT(FIX_CRLF, DD_CRLF, "turned each CR LF back into LF; other offsets count without the CRs")
EXACT(FIX_TEXT, DD_TEXT_CONVERSION, "turned the text back into bytes; other offsets count in those")
LOSSY(FIX_LOSSY_TEXT, DD_TEXT_CONVERSION,
      "turned the text back into bytes, of which some are not known; other offsets count in the "
      "result")
LOSSY(FIX_REPEATED_START, DD_JOINED_FILES,
      "left out a start that the file repeats; other offsets count from the repeat")
EXACT(FIX_BYTE, DD_GARBLED_BYTES,
      "made the only edit of this byte, or any near it, that makes the file whole")
LOSSY(FIX_LIKELY_BYTE, DD_GARBLED_BYTES,
      "made the smallest edit that makes the file whole, at this byte; no rule can confirm a count "
      "there")
LOSSY(FIX_HEADER, DD_DAMAGED_START, "wrote a new header, with what was left of the old one")
LOSSY(FIX_TICKS, DD_ZERO_TICKS, "assumed the usual 100 ticks per second")
EXACT(FIX_LAYOUT, DD_WRONG_LAYOUT, "gave the header the version and coverage mode of the records")
EXACT(FIX_UNWRITTEN_SIZES, DD_WRITER_INTERRUPTED, "filled in the table sizes")
EXACT(FIX_SIZES, DD_TABLE_SIZE, "set the table sizes to the numbers of records")
LOSSY(FIX_CUT_SIZES, DD_TRUNCATED, "lowered the table sizes to what is left of the file")
EXACT(FIX_SPARE_FLAGS, DD_BAD_FLAGS, "cleared flag bits that mean nothing")
LOSSY(FIX_WORD_SIZE, DD_BAD_FLAGS, "assumed the usual word size of 8; memory in bytes may be wrong")
EXACT(FIX_MASK, DD_BAD_MASK, "cleared mask bits that mean nothing")
LOSSY(FIX_STORED_CALLS, DD_BAD_MASK, "dropped a stored call count")
LOSSY(FIX_RANGE, DD_COUNTER_RANGE, "dropped an impossible count")
LOSSY(FIX_NUL, DD_NUL_IN_STRING, "replaced each NUL in a string by a question mark")
LOSSY(FIX_NAME, DD_BAD_NAME, "put \"damaged \" before a name, to make it an ordinary one")
LOSSY(FIX_GOAL_PATH, DD_BAD_GOAL_PATH, "replaced a goal path by one that leads nowhere")
LOSSY(FIX_INTERFACE_FLAG, DD_BAD_INTERFACE_FLAG, "set an interface flag to 1, as mdprof reads it")
LOSSY(FIX_POINT_TYPE, DD_BAD_COVERAGE_TYPE,
      "gave a coverage point type 0 and a path that leads nowhere")
LOSSY(FIX_DUPLICATE_POINT, DD_DUPLICATE_COVERAGE_POINT,
      "gave a coverage point a path that leads nowhere")
EXACT(FIX_DOUBLED_BLOCK, DD_DUPLICATE_ID,
      "dropped a block that was written twice; other offsets count without it")
EXACT(FIX_REPEAT, DD_DUPLICATE_ID, "dropped a repeated record")
LOSSY(FIX_SECOND_RECORD, DD_DUPLICATE_ID, "gave a record whose id is taken or 0 an id of its own")
LOSSY(FIX_SECOND_CSD, DD_DUPLICATE_ID, "dropped one of two differing records with one id")
LOSSY(FIX_DISPUTED_PS, DD_DUPLICATE_ID,
      "made a placeholder for an id that two procedures fit equally")
LOSSY(FIX_BY_POSITION, DD_BAD_ID, "linked a record by its place in the file, not by its damaged id")
LOSSY(FIX_DOUBTED_CSD, DD_GARBLED_BYTES, "did not believe a call at the edge of the damage")
LOSSY(FIX_LOST_PS, DD_UNWRITTEN_PROCS, "made a placeholder for a lost procedure")
LOSSY(FIX_BORROWED_PS, DD_UNWRITTEN_PROCS, "took a lost procedure or call site from the donor")
LOSSY(FIX_LOST_CSS, DD_UNDEFINED_ID, "made a call site with line 0 for a lost one")
LOSSY(FIX_UNOWNED_CSS, DD_UNOWNED_CSS, "dropped a call site that no procedure lists")
LOSSY(FIX_RENAMED_PD, DD_CALLEE_MISMATCH,
      "gave a context the procedure that its call site and its own calls agree on")
LOSSY(FIX_UNNAMED_PD, DD_CALLEE_MISMATCH,
      "gave a context a placeholder, since the records disagree on its procedure")
LOSSY(FIX_WRONG_CALLEE, DD_CALLEE_MISMATCH,
      "took a call away from a context that it cannot have led to")
LOSSY(FIX_CSS_CALLEE, DD_CALLEE_MISMATCH, "gave a call site the callee that most of its calls have")
LOSSY(FIX_SHAPE, DD_SLOT_COUNT_MISMATCH,
      "gave a context the slots and coverage points of its procedure")
LOSSY(FIX_LOST_CSD, DD_UNDEFINED_ID, "took a lost call out of its slot")
LOSSY(FIX_LOST_PD, DD_UNDEFINED_ID, "gave a call an empty context for its lost one")
LOSSY(FIX_SHARED_CSD, DD_SHARED_CSD, "left a call in only one of its slots")
LOSSY(FIX_MISPLACED_CSD, DD_CALLEE_MISMATCH,
      "moved a call that does not fit its call site to an added site of its caller")
LOSSY(FIX_ORPHAN, DD_UNOWNED_CSD,
      "hung what lost its caller below the nearest context that it is known to have been under")
LOSSY(FIX_ROOT_LABEL, DD_UNWRITTEN_PROCS, "gave the root the one label that a root can have")
LOSSY(FIX_ROOT, DD_BAD_ROOT, "found or made a proper root")
LOSSY(FIX_ROOT_CALLED, DD_ROOT_CALLED, "gave a call to the root an empty context of its own")
LOSSY(FIX_SECOND_ENTRY, DD_CLIQUE_ENTRIES,
      "gave a second call into a clique an empty context of its own")
EXACT(FIX_CALL_SEQS, DD_CALLS_MISMATCH,
      "restored call_seqs from the port counts and the header's sum")
LOSSY(FIX_PORTS, DD_CALLS_MISMATCH,
      "set a call's only port count to its call_seqs, which the header's sum confirms")
LOSSY(FIX_UNSURE_COUNTERS, DD_CALLS_MISMATCH,
      "dropped the counts of a call, since they contradict each other")
LOSSY(FIX_UNCONFIRMED_COUNTERS, DD_GARBLED_BYTES,
      "dropped the counts of a damaged call, since nothing confirms them")
LOSSY(FIX_MISSING_CALL_SEQS, DD_CALL_SEQS_SUM,
      "put the call_seqs that are known to be missing on a placeholder")
LOSSY(FIX_TOTAL_CALL_SEQS, DD_CALL_SEQS_SUM, "set the header's call_seqs to the sum of the calls'")
LOSSY(FIX_MISSING_QUANTA, DD_QUANTA_SUM,
      "put the quanta of lost calls, and of any time outside Mercury, on a placeholder")
LOSSY(FIX_TOTAL_QUANTA, DD_QUANTA_SUM, "set the header's user quanta to the sum of the calls'")
#undef EXACT
#undef LOSSY
