deepdata(1)

# NAME

deepdata - check, repair and inspect the files of Mercury's deep profiler

# SYNOPSIS

*deepdata* _COMMAND_ [_OPTION_]... [_FILE_]...

# DESCRIPTION

*deepdata* reads Deep.data in versions 8 and 9, and Deep.procrep in versions 5
and 6. For a damaged file it names the byte and the cause.

A _FILE_ or _OUT_ of *-* is standard input or output. Options may stand before
or after files. An output appears whole or not at all, and never replaces an
input. *deepdata* _COMMAND_ *--help* lists all options of a command, with an
example.

Any input may be compressed with gzip, xz, zstd or bzip2, whatever its name.
Offsets are then of the contents. A stream that is cut short or corrupt is
never valid, and *repair* salvages what comes out of it. The contents may have
16 GiB, or the fewer bytes that *--max-input* _N_ gives.

# COMMANDS

*validate* [*--strict*] [*--json*] [*--pair*] _FILE_...
	Check profiles or procreps. *--strict* fails on warnings too. *--pair*
	checks X.procrep beside each X.data, that they belong together, and that
	the counts fit the bodies. Either name may go on with .gz, .xz, .zst or .bz2.

*explain* [_CODE_]
	Say what a finding means and what to do, or list all codes.

*repair* [*--donor* _GOOD_] [*--dry-run*] [*--json*] _FILE_ *-o* _OUT_
	Make a valid profile from a damaged one. *--donor* brings back lost names
	from any other run of the same executable. A single damaged byte is corrected
	where just one edit fits, and a conversion to text is undone where it can be.
	The report's last line says whether the file is restored exactly, the
	measurements are intact, a count is unconfirmed, or calls are missing, and
	then their share of the run if that can be known.

*dump* [*--json*] [*--proc* _NAME_] _FILE_
	List the records of a profile, or the goals of a procrep. *--json* writes a
	profile as text to edit.

*assemble* _FILE.jsonl_ *-o* _OUT_
	Turn that text back into bytes.

*roundtrip* _FILE_...
	Decode, write again in memory, and compare.

*canonicalize* _FILE_ *-o* _OUT_ | *--check* _FILE_...
	Write the one byte sequence that stands for a profile's meaning.

*convert* [*--to* 8|9] [*--coverage* none] _FILE_ *-o* _OUT_
	Change the version, or drop coverage. Mercury up to 22.01.8 reads only
	version 8.

*diff* _A_ _B_
	Compare the meaning of two profiles.

*generate* [*--seed* _N_] [*--nodes* _N_] [*--pair*] *-o* _OUT_
	Write a healthy profile by simulating a run. *--pair* writes its procrep too.

*mutate* [*--seed* _N_] _FILE_ *-o* _OUT_
	Write a changed copy, valid or nearly so, to test a reader with.

*shrink* [*--test* _PROGRAM_] _FILE_ *-o* _OUT_
	Cut a profile down to a small one with the same first finding, or on which
	_PROGRAM_ still exits 0. Replace its names, and list any text that is left.

*stats* [*--json*] _FILE_
	Count what a profile holds, and show where its bytes go.

*top* [*--by* _METRIC_] [*--total*] [*--spread*] [*--limit* _N_] [*--module* _NAME_] [*--modules*] [*--json*] _FILE_
	Rank procedures or modules by cost.

*show* *--proc* _NAME_ [*--by* _METRIC_] [*--json*] _FILE_
	Show one procedure: its costs, callers, callees and coverage points. With
	X.procrep beside X.data, the points get their lines.

*graph* [*--root* _NAME_] [*--depth* _N_] [*--limit* _N_] [*--min-share* _PERCENT_] [*--format* dot|tree] _FILE_ [*-o* _OUT_]
	Draw the costliest calling contexts, with any damage in red.

*export* *--format* pprof|folded|callgrind [*--by* _METRIC_] [*--depth* _N_] _FILE_ [*-o* _OUT_]
	Write a profile for pprof, flame graphs, speedscope or KCachegrind.

*compare* [*--by* _METRIC_] [*--total*] [*--max-increase* _PERCENT_] [*--limit* _N_] [*--json*] _OLD_ _NEW_
	Say how the cost changed, in the whole and by procedure. It exits 1 only if
	the whole grew by more than _PERCENT_, and 2 if a file is invalid, lacks
	measurements or has a wrapped counter that cannot be undone.

A command that checks its input takes *--allow* _CODE_, which turns a warning,
or an error that leaves the graph sound, into a note.

# EXIT STATUS

With several files, all are tried and the highest status wins.

*0*
	Valid, the same, or written with nothing lost.

*1*
	Invalid, different, or beyond repair.

*2*
	No answer: usage, I/O, memory, a stated limit, or a bug that deepdata caught.

*3*
	Written, but something was lost, and the report says what.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, findings are not coloured on a terminal.

# EXAMPLES

Fail a CI job on any suspect profile:

	deepdata validate --strict profiles/\*.data

Rescue the profile of a killed run, and find its hottest procedure:

	deepdata repair --donor earlier.data Deep.data -o rescued.data++
deepdata top rescued.data

# SEE ALSO

*dot*(1), *callgrind_annotate*(1), and docs/ and spec/ in the source.
