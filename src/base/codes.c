/* The one table of findings. `explain`, the messages and spec/findings.md all come from it. */
#include "base/task.h"

/* Sentences that several codes share. */
static const char damaged[] = "A byte was damaged in storage or in copying, or edited by mistake.";
static const char other_writer[] =
    "Mercury's runtime never writes this; another tool did, or a byte was damaged.";
static const char runtime_or_damage[] =
    "Either a byte was damaged, or the runtime counted wrongly, as it does when a program uses "
    "thread.spawn, applies compare_representation to tuples, or re-enters Mercury from C "
    "undeclared.";
static const char refuses[] = "mdprof would refuse this file without saying where.";
static const char aborts[] = "mdprof would abort with an internal message.";
static const char stops_or_loads[] =
    "mdprof can stop without saying where, or load this file silently short of data.";
static const char can_throw[] = "mdprof would load it, and can throw on the page that shows this.";
static const char aborts_or_throws[] = "mdprof can abort, or load it and throw on a later page.";
static const char can_abort[] = "mdprof can abort with an internal message, or refuse the file.";
static const char procrep_refused[] = "mdprof can abort, or go on without the procrep.";
static const char coverage_throws[] =
    "mdprof would load it, and can throw on its coverage and recursion pages.";
static const char misleads[] = "mdprof would load this file and show wrong numbers.";
static const char wrong_menu[] =
    "mdprof would load it, and can show wrong figures on its menu page.";
static const char own_bug[] = "mdprof would abort, through a bug of its own.";
static const char loads[] = "mdprof would load this file.";
static const char repair_salvages[] = "Try: deepdata repair, which keeps the records that survive.";
static const char repair_reconnects[] =
    "Try: deepdata repair, which keeps the counts and puts placeholders where references are lost.";
static const char repair_field[] = "Try: deepdata repair, which replaces only this field.";
static const char run_again[] = "Take the .procrep of any other run of the same executable.";
static const char canonicalize[] = "deepdata canonicalize writes the usual spelling.";

/* A row has a name, one of these classes, and then the meaning, cause, mdprof and remedy texts. */
#define CLASS(level, may_allow, damage, whole_file)                                                \
    .severity = (level), .allowable = (may_allow), .is_damage = (damage), .is_cause = (whole_file)
#define FOREIGN_CAUSE CLASS(DD_ERROR, false, false, true)
#define FATAL_CAUSE CLASS(DD_ERROR, false, true, true)
#define FOREIGN CLASS(DD_ERROR, false, false, false)
#define FATAL CLASS(DD_ERROR, false, true, false)
#define ALLOWABLE CLASS(DD_ERROR, true, true, false)
#define WARNING CLASS(DD_WARNING, true, false, false)
#define NOTE CLASS(DD_NOTE, true, false, false)

/* Marks a remedy that runs deepdata on the file, which does not help with a procrep. */
#define TOOL(text) (text), .remedy_runs_tool = true

static const dd_code_info table[] = {
    [DD_EMPTY_FILE] =
        {"empty-file", FOREIGN_CAUSE, "The file has no bytes.",
         "The program died before its first write reached the disk, or a copy failed.", refuses,
         "Nothing can be saved: copy the file again, or run the program again."},
    [DD_COMPRESSED] = {"compressed", FOREIGN_CAUSE, "The file is compressed, or is an archive.",
                       "It went through gzip, xz, zstd, bzip2, lz4, tar or zip.", aborts,
                       "Unpack it first. The library takes plain bytes, and the tool undoes one "
                       "layer of gzip, xz, zstd or bzip2."},
    [DD_CRLF] =
        {"crlf", FATAL_CAUSE, "Line feeds were turned into CR LF.",
         "The file was copied as text, as by FTP or by git with core.autocrlf.", refuses,
         TOOL("Copy it again as binary, or try: deepdata repair, which undoes the conversion.")},
    [DD_WRONG_FILE] =
        {"wrong-file", FOREIGN_CAUSE, "This is the other one of the profiler's two files.",
         "A run writes measurements to a .data file and procedure bodies to a .procrep file.",
         refuses, "Give the companion file, whose name differs only in its ending."},
    [DD_OLD_VERSION] = {"old-version", FOREIGN_CAUSE,
                        "The format is older than any that deepdata reads.",
                        "The program was built with a Mercury from before release 11.01, or the "
                        "version was damaged.",
                        can_abort,
                        "Use the mdprof of that release, or profile again with a later one."},
    [DD_NEW_VERSION] = {"new-version", FOREIGN_CAUSE,
                        "The format is newer than any that deepdata reads.",
                        "A later Mercury wrote it, or the version was damaged.",
                        "Only the mdprof of that Mercury would load it.",
                        "Look for a later deepdata."},
    [DD_NOT_A_PROFILE] =
        {"not-a-profile", FOREIGN_CAUSE, "The first line is not a deep profile's.",
         "This is some other file, since it holds no run of records either.", refuses,
         "Check the file name: a profile is called Deep.data or PROGRAM_on_DATE_at_TIME.data."},
    [DD_OVER_LIMIT] =
        {"over-limit", FOREIGN_CAUSE, "The input is larger than deepdata's limit.",
         "The file may be healthy. It was not read, and the exit status is 2.",
         "mdprof would need 30 to 39 times the file's size in memory.",
         "Check that this is the file you meant. A library caller can raise max_input."},

    [DD_WRITER_INTERRUPTED] =
        {"writer-interrupted", FATAL_CAUSE,
         "The table sizes, which the runtime fills in last, are all 0.",
         "The program was killed or crashed while it wrote the profile, or is writing it still: a "
         "large profile takes minutes to write. Or the runtime printed \"Deep profiling assertion "
         "failed\" and stopped. It does that when a memoed nondet procedure is asked twice, and on "
         "a "
         "32-bit machine for a counter of 2^31 or more. No rerun helps then: take the memo pragma "
         "off that procedure, or profile less work.",
         "mdprof would abort with an array bounds violation.",
         TOOL("Try: deepdata repair; if names are lost, --donor takes them from the profile of a "
              "run that ended well.")},
    [DD_TRUNCATED] = {"truncated", FATAL_CAUSE, "The file ends before its contents do.",
                      "A copy was cut short, or a disk filled up.", stops_or_loads,
                      TOOL("Copy it again if you can. If not, try: deepdata repair")},
    [DD_MISSING_BYTES] = {"missing-bytes", FATAL_CAUSE,
                          "A stretch is missing from the middle of the file.",
                          "A write failed, as on a disk that was full for a while. The runtime "
                          "does not check, so it reported success.",
                          stops_or_loads, TOOL(repair_salvages)},
    [DD_ZEROED_BYTES] =
        {"zeroed-bytes", FATAL_CAUSE, "Zeros stand where records should.",
         "Blocks never reached the disk, as after a crash or an unfinished download.",
         stops_or_loads, TOOL(repair_salvages)},
    [DD_GARBLED_BYTES] =
        {"garbled-bytes", FATAL_CAUSE, "A stretch of the file is not records.",
         "Bytes were overwritten, or one damaged byte put what follows out of step.",
         stops_or_loads, TOOL(repair_salvages)},
    [DD_BAD_COMPRESSION] =
        {"bad-compression", FATAL_CAUSE, "The compressed stream is cut short or corrupt.",
         "A copy of the compressed file was cut short, a byte of it was damaged, or bytes were "
         "added after it.",
         aborts,
         TOOL("Copy it again if you can. If not, try: deepdata repair, which keeps what unpacks.")},
    [DD_JOINED_FILES] =
        {"joined-files", FATAL_CAUSE, "A second file starts inside this one.",
         "Two files were concatenated, or a download was appended to an earlier one.", refuses,
         TOOL("Split the file at this offset, or try: deepdata repair, which keeps the first.")},
    [DD_MIXED_PROFILES] =
        {"mixed-profiles", FATAL_CAUSE, "Some records belong to another profile.",
         "Two runs in one directory wrote the same file at once. Runs of one program get one name "
         "if they end in the same second, or under --deep-std-name. Blocks that a bad copy has "
         "moved can look the same.",
         "mdprof can abort, or refuse the file without saying where.",
         TOOL("Give each run a directory of its own. deepdata repair takes a tail off a whole "
              "profile, but cannot fully part runs whose blocks are mixed.")},
    [DD_DATA_AFTER_END] =
        {"data-after-end", FATAL_CAUSE, "Bytes follow the end token.",
         "The file was padded to a block size, or a tag was damaged into 00.",
         "mdprof would silently ignore the rest.",
         TOOL("Try: deepdata repair, which removes padding and keeps any records that follow.")},
    [DD_WRONG_LAYOUT] =
        {"wrong-layout", FATAL_CAUSE,
         "The records are in another version or coverage mode than the header gives.", damaged,
         can_abort, TOOL("Try: deepdata repair, which corrects the header.")},

    [DD_BAD_TAG] = {"bad-tag", FATAL, "A tag names no kind of record.", damaged, refuses,
                    TOOL(repair_salvages)},
    [DD_BAD_KIND] = {"bad-kind", FATAL, "A byte names no kind of call or label.", damaged, refuses,
                     TOOL(repair_salvages)},
    [DD_NUMBER_TOO_LARGE] = {"number-too-large", FATAL, "A number has more bits than it may.",
                             damaged,
                             "mdprof would drop the top bits, and can load it without a word.",
                             TOOL(repair_salvages)},
    [DD_COUNT_TOO_LARGE] = {"count-too-large", FATAL,
                            "A list or string claims more than the bytes left can hold.", damaged,
                            refuses, TOOL(repair_salvages)},
    [DD_BAD_FLAGS] =
        {"bad-flags", FATAL, "The header's flags have a value that does not exist.", damaged,
         "mdprof can refuse this file, or for a wrong word size show wrong memory use.",
         TOOL(repair_field)},
    [DD_BAD_MASK] =
        {"bad-mask", FATAL, "A counter mask has bit 0x1 or a bit above 0x100.",
         "A byte was damaged, or for bit 0x1 an unsupported build of Mercury stored call counts.",
         "mdprof can abort after misreading bit 0x1. It ignores the high bits.",
         TOOL("Try: deepdata repair, which keeps the usual counters.")},
    [DD_COUNTER_RANGE] =
        {"counter-range", FATAL,
         "A counter is larger than a run can write, or than a merged profile may have.", damaged,
         "mdprof would load this file, and show the number as it stands.",
         TOOL("Try: deepdata repair, which drops the impossible count.")},
    [DD_NUL_IN_STRING] = {"nul-in-string", ALLOWABLE, "A string holds a NUL byte.", damaged, aborts,
                          TOOL(repair_field)},
    [DD_BAD_NAME] = {"bad-name", ALLOWABLE, "A name has a form that the compiler never makes.",
                     damaged, aborts, TOOL(repair_field)},
    [DD_BAD_GOAL_PATH] = {"bad-goal-path", ALLOWABLE, "A goal path is not a sequence of steps.",
                          damaged, aborts_or_throws, TOOL(repair_field)},
    [DD_BAD_INTERFACE_FLAG] = {"bad-interface-flag", ALLOWABLE,
                               "A procedure's interface flag is neither 0 nor 1.", damaged,
                               "mdprof would take it as 1.", TOOL(repair_field)},
    [DD_BAD_COVERAGE_TYPE] = {"bad-coverage-type", ALLOWABLE,
                              "A coverage point's type is neither 0 nor 1.", damaged, can_throw,
                              TOOL(repair_field)},
    [DD_DUPLICATE_COVERAGE_POINT] = {"duplicate-coverage-point", ALLOWABLE,
                                     "A procedure has two coverage points with one path and type.",
                                     damaged, can_throw, TOOL(repair_field)},

    [DD_TABLE_SIZE] =
        {"table-size", FATAL, "A table size in the header is not the number of records.",
         "The size was damaged, or the file lost its last procedures and nothing refers to them.",
         "mdprof would abort on a size that is too small. With one that is too large it can crash, "
         "run out of memory, or load the file silently short of data.",
         TOOL("Try: deepdata repair, which counts the records.")},
    [DD_BAD_ID] = {"bad-id", FATAL, "An id is 0 or above its table's size.", damaged,
                   aborts_or_throws, TOOL(repair_reconnects)},
    [DD_DUPLICATE_ID] =
        {"duplicate-id", FATAL, "Two records of one kind have the same id.",
         "A record was repeated, or an id was damaged.",
         "mdprof would silently keep the later one.",
         TOOL("Try: deepdata repair, which drops a repeat and keeps both of two that differ.")},
    [DD_UNDEFINED_ID] =
        {"undefined-id", FATAL, "An id has no record.", "A record was lost, or an id was damaged.",
         "mdprof can abort, allocate until memory runs out, or throw on a later page.",
         TOOL(repair_reconnects)},
    [DD_UNWRITTEN_PROCS] =
        {"unwritten-procs", FATAL, "Procedures are referred to but never defined.",
         "The runtime printed \"UNWRITTEN nodes\", because the program has a memoed nondet "
         "procedure "
         "or because a module is missing from its init list. Or an id was damaged, or the file "
         "lost its last records.",
         "mdprof can load this file silently short of data.",
         TOOL("Try: deepdata repair, which keeps every count. Rebuilding the init file brings back "
              "a missing module, but not a memoed nondet procedure.")},
    [DD_SHARED_CSD] = {"shared-csd", FATAL, "A call site dynamic stands in two slots.", damaged,
                       aborts, TOOL(repair_reconnects)},
    [DD_UNOWNED_CSD] = {"unowned-csd", FATAL, "A call site dynamic stands in no slot.", damaged,
                        aborts, TOOL(repair_reconnects)},
    [DD_SHARED_CSS] = {"shared-css", FATAL, "A call site static is listed twice.", damaged, aborts,
                       TOOL(repair_reconnects)},
    [DD_UNOWNED_CSS] = {"unowned-css", FATAL, "A call site static belongs to no procedure.",
                        damaged, "mdprof would load it with a call site that is nowhere.",
                        TOOL("Try: deepdata repair, which drops it.")},

    [DD_SLOT_COUNT_MISMATCH] =
        {"slot-count-mismatch", FATAL,
         "A proc dynamic does not have one slot for each call site of its procedure.", damaged,
         can_throw, TOOL(repair_reconnects)},
    [DD_SLOT_KIND_MISMATCH] =
        {"slot-kind-mismatch", FATAL, "A slot and its call site are different kinds of call.",
         damaged, "mdprof would load it. It can throw on a later page, but often notices nothing.",
         TOOL(repair_reconnects)},
    [DD_COVERAGE_COUNT_MISMATCH] =
        {"coverage-count-mismatch", FATAL,
         "A proc dynamic does not have one count for each coverage point of its procedure.",
         damaged, can_throw, TOOL(repair_reconnects)},
    [DD_CALLEE_MISMATCH] = {"callee-mismatch", FATAL,
                            "A normal call reaches another procedure than its call site names.",
                            damaged, can_throw, TOOL(repair_reconnects)},
    [DD_BAD_ROOT] = {"bad-root", FATAL,
                     "The root is not \"Mercury runtime\" with one callback slot.", damaged,
                     "mdprof would load this file without checking the root.",
                     TOOL(repair_reconnects)},
    [DD_ROOT_CALLED] = {"root-called", FATAL, "A call leads to the root.", damaged, can_throw,
                        TOOL(repair_reconnects)},
    [DD_UNREACHABLE] = {"unreachable", FATAL, "No chain of calls leads from the root to a context.",
                        damaged, wrong_menu,
                        TOOL("Try: deepdata repair, which hangs it under lost+found.")},
    [DD_CLIQUE_ENTRIES] =
        {"clique-entries", FATAL, "More than one call enters a clique.", runtime_or_damage,
         misleads,
         TOOL("Try: deepdata repair, which gives each further call a context of its own.")},
    [DD_CALLS_MISMATCH] =
        {"calls-mismatch", ALLOWABLE, "The port counts of a call do not add up to its call_seqs.",
         runtime_or_damage, misleads,
         TOOL("Try: deepdata repair, which asks the header's sum which of the two is right.")},
    [DD_CALL_SEQS_SUM] =
        {"call-seqs-sum", ALLOWABLE, "The calls' call_seqs do not add up to the header's.",
         runtime_or_damage, wrong_menu,
         TOOL("The reports take it as it is with --allow call-seqs-sum. Or try: deepdata repair")},
    [DD_QUANTA_SUM] =
        {"quanta-sum", ALLOWABLE, "The calls' quanta add up to more than the header's.", damaged,
         wrong_menu,
         TOOL("The reports take it as it is with --allow quanta-sum. Or try: deepdata repair")},

    [DD_BAD_BLOCK_SIZE] = {"bad-block-size", FATAL,
                           "A block of a procrep has another size than it states.", damaged,
                           procrep_refused, run_again},
    [DD_BAD_STRING_TABLE] = {"bad-string-table", FATAL,
                             "A module's string table starts or ends wrongly.", damaged,
                             "mdprof can load it and show wrong names.", run_again},
    [DD_BAD_STRING_REF] = {"bad-string-ref", FATAL, "A reference names no string of its module.",
                           damaged, "mdprof can abort, or show a wrong name.", run_again},
    [DD_BAD_TYPE_TABLE] = {"bad-type-table", FATAL,
                           "A module's type table fits no dialect of the format.", damaged,
                           procrep_refused, run_again},
    [DD_BAD_TYPE_REF] = {"bad-type-ref", FATAL, "A variable's type is not in its module's table.",
                         damaged, procrep_refused, run_again},
    [DD_BAD_VARIABLE] = {"bad-variable", FATAL, "A variable has the number 0.", damaged,
                         "mdprof would load it and analyse the body wrongly.", run_again},
    [DD_DUPLICATE_NAME] = {"duplicate-name", FATAL,
                           "A procrep has a module, a body or a variable's name twice.", damaged,
                           procrep_refused, run_again},
    [DD_ANOTHER_BUILD] =
        {"another-build", FOREIGN,
         "The procrep and the profile do not describe the same executable.",
         "The program was rebuilt between two runs, and their files were mixed up. Or a byte of "
         "either "
         "file was damaged, which is likelier if few procedures differ.",
         "mdprof can throw on its coverage pages and in feedback analysis.",
         "Take the .procrep of any run of the executable that wrote this profile."},
    [DD_AMBIGUOUS_ORDER] =
        {"ambiguous-order", FOREIGN,
         "The profile is valid, but its content does not decide an order for it.",
         "Entries of a list, or procedures, are alike in every count and name, and the search for "
         "their order exceeds its budget. The exit status is 2.",
         loads, "Use the file as it is; only its canonical form is undefined."},

    [DD_PADDED_NUMBER] = {"padded-number", WARNING, "A number is longer than it need be.",
                          other_writer, loads, TOOL(canonicalize)},
    [DD_ZERO_COUNTER] = {"zero-counter", WARNING, "A counter of 0 is written out.", other_writer,
                         loads, TOOL(canonicalize)},
    [DD_END_TOKEN] = {"end-token", WARNING, "The file closes with an end token.", other_writer,
                      loads, TOOL(canonicalize)},
    [DD_ZERO_TICKS] =
        {"zero-ticks", WARNING, "The header gives 0 ticks per second.",
         "The runtime was built without a clock rate, or the byte was damaged.",
         "mdprof would load it, then throw on a page that shows times.",
         TOOL("Set ticks_per_second through deepdata dump --json and deepdata assemble.")},
    [DD_WORDS_WITHOUT_ALLOCS] = {"words-without-allocs", WARNING,
                                 "A call allocated words in no allocations.",
                                 "A byte was damaged, unless allocs wrapped to exactly 0.", loads,
                                 "Distrust this call's memory figures."},
    [DD_ZERO_CALLS] =
        {"zero-calls", WARNING, "A call has a cost, but its port counts make 0 calls.",
         "A byte was damaged, a port count wrapped at 2^32, or the program ended inside the call.",
         "mdprof would load it, and its rankings per call can divide by zero.",
         TOOL("Give the call one exit, through deepdata dump --json and deepdata assemble.")},
    [DD_DUPLICATE_LABEL] = {"duplicate-label", WARNING, "Two procedures have one label.",
                            "A module was linked twice, or a label was damaged.",
                            "mdprof would show two procedures with one name.",
                            "Tell them apart by file and line."},
    [DD_NOT_UTF8] = {"not-utf8", WARNING, "A string is not UTF-8.",
                     "The source used another encoding, or a byte was damaged.",
                     "mdprof would show each byte as a character.",
                     "Nothing is needed if the name looks right."},
    [DD_STATIC_COVERAGE] =
        {"static-coverage", WARNING, "The profile has static coverage.",
         "The runtime was configured for it. The file is healthy.", own_bug,
         TOOL("Try: deepdata convert --coverage none, whose result mdprof loads.")},
    [DD_INITIALISE_LABEL] =
        {"initialise-label", WARNING, "A procedure is named __Initialise__.",
         "Mercury up to release 14.01.1 makes one for a solver type. The file is healthy.", own_bug,
         TOOL("For mdprof, rename it through deepdata dump --json and deepdata assemble.")},
    [DD_PLACEHOLDERS] =
        {"placeholders", WARNING, "The profile holds placeholders for what was lost.",
         "deepdata repair made it from a damaged file.",
         "mdprof would show them in the module lost+found. If calls were lost, its coverage and "
         "recursion pages usually throw, and so can mdprof_create_feedback.",
         TOOL("deepdata convert --coverage none stops that. Pass --allow placeholders "
              "to accept the file.")},
    [DD_UNREADABLE_TABLE] =
        {"unreadable-table", WARNING, "A procrep has a table that mdprof cannot read.",
         "An oisu declaration involves a function type or a name that is not ASCII, and Mercury's "
         "writer and reader disagree on those. Or the table was damaged.",
         "mdprof would load the profile and go on without the procrep.",
         "The profile itself is still usable; for coverage and feedback, build without that "
         "declaration."},
    [DD_ODD_PROCREP] = {"odd-procrep", WARNING, "A procrep has what no compiler is known to write.",
                        damaged, loads, run_again},
    [DD_COUNTER_WRAPPED] = {"counter-wrapped", NOTE, "There are signs that a counter wrapped.",
                            "Counters have 32 bits, and about a minute in a hot loop wraps one, "
                            "which is not damage. A damaged count can show the same signs.",
                            "mdprof would show the wrapped numbers without comment.",
                            "Distrust the hottest counts, or profile a shorter run."},
    [DD_DAMAGED_START] =
        {"damaged-start", FATAL_CAUSE,
         "The file holds a profile's records, but its first line or header is damaged or missing.",
         "The first blocks were overwritten or lost, or a byte of the header was damaged.",
         can_abort, TOOL("Try: deepdata repair, which keeps the records and writes a new header.")},
    [DD_TEXT_CONVERSION] =
        {"text-conversion", FATAL_CAUSE, "The file was converted to UTF-8 or UTF-16.",
         "It was saved by a text editor, sent as text, or redirected with > in PowerShell.",
         "mdprof can abort or refuse the file, or if bytes became U+FFFD, load it without a word.",
         TOOL(
             "Copy it again as binary, or try: deepdata repair, which undoes what can be undone.")},
    [DD_FLOW_MISMATCH] =
        {"flow-mismatch", WARNING,
         "The counts of a context cannot have come from running its procedure's body.",
         "A count was damaged, or the runtime counted wrongly, as it does when a program re-enters "
         "Mercury from C undeclared. Or the profile was made up, or has lost measurements.",
         coverage_throws, "Distrust the counts of this context, or profile again."},
    [DD_DUPLICATE_GOAL_PATH] =
        {"duplicate-goal-path", WARNING,
         "Two call sites of a procedure, or two of its coverage points of "
         "one type, are at one goal.",
         other_writer, coverage_throws,
         "Avoid those pages for this procedure. No other figure is affected."},
    [DD_OPEN_CALLS] =
        {"open-calls", WARNING, "The run ended while calls were still open.",
         "Foreign code shut Mercury down from inside a call, as by mercury_runtime_terminate. The "
         "costs are then right up to that moment. If only one or two calls are open, damage to a "
         "port count can explain it too.",
         "mdprof would load it, and leave the open calls out of its numbers of calls.",
         "Pass --allow open-calls if the run was meant to end there."},
    [DD_DONOR_MISMATCH] =
        {"donor-mismatch", FATAL, "A procedure or call site differs from the donor's.",
         "Every run of one executable writes the same names. So one of the two "
         "files is damaged, or the donor is of another build.",
         "mdprof would load it, and show the wrong name or line.",
         TOOL("If the donor is of the same executable, try: deepdata repair --donor, "
              "which writes its names.")},
};

_Static_assert(DD_COUNT_OF(table) <= DD_CODE_COUNT, "more codes need a new soname");

size_t dd_known_code_count(void)
{
    return DD_COUNT_OF(table);
}

const dd_code_info *dd_describe(dd_code code)
{
    /* A caller's loop up to DD_CODE_COUNT must not meet NULL. */
    static const dd_code_info unassigned = {"unassigned", NOTE, "", "", "", ""};
    if ((size_t)code >= DD_CODE_COUNT) {
        return NULL;
    }
    return code < DD_COUNT_OF(table) ? &table[code] : &unassigned;
}

dd_code dd_code_named(const char *name)
{
    for (dd_code code = 0; code < DD_COUNT_OF(table); code++) {
        if (strcmp(table[code].name, name) == 0) {
            return code;
        }
    }
    return DD_CODE_COUNT;
}

const char *dd_severity_name(dd_severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return DD_NAME_IN(names, severity);
}

const char *dd_kind_name(dd_kind kind)
{
    static const char *const names[] = {"end token", "call site static", "call site dynamic",
                                        "proc static", "proc dynamic"};
    return DD_NAME_IN(names, kind);
}
