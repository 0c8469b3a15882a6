deepdata(1)

# NAME

deepdata - check, repair and inspect the files of Mercury's deep profiler

# SYNOPSIS

*deepdata* _COMMAND_ [_OPTION_]... [_FILE_]...

# DESCRIPTION

A Mercury program that was built for deep profiling writes two files as it
exits. The _profile_, Deep.data, says what each procedure cost. The _procrep_,
Deep.procrep, holds an outline of each procedure's code. Mercury's own viewer
for them is _mdprof_. *deepdata* checks both,
and names the byte and the cause of each fault. It also rescues damaged
profiles, adds up runs, says where a run spent its effort, and makes odd
profiles to test other programs with. It reads profiles of versions 8 and 9, and procreps of
versions 5 and 6. It was tried with the Mercury of August 2026.

A _FILE_ or _OUT_ of *-* is standard input or output. Options may stand before
or after files. An output appears whole or not at all, and never replaces an
input.

Any input may be compressed with gzip, xz, zstd or bzip2, whatever its name.
Offsets are then of the contents. A stream that is cut short or corrupt is
never valid, and *repair* salvages what comes out of it.

# COMMANDS

## Check

*validate* [*--strict*] [*--pair*] [*--procrep* _FILE_] [*--donor* _GOOD_] [*-q*|*--quiet*] [*--format* text|json|github|sarif] [*--json*] _FILE_|_FOLDER_...
	Check profiles and procreps, and print a _finding_ for each fault, with a
	code in brackets. *--strict* fails on warnings too, and *-q* prints only what
	fails. See *FOLDERS* and *FORMATS* below.

	*--donor* checks the names against a healthy run of the same executable.

	*--pair* checks that each profile and its procrep belong together, and that
	the counts fit the code. The procrep of X.data is X.procrep, and that of
	Deep.data.EXE.run1 is Deep.procrep.EXE.run1. Either name may also
	end in .gz, .xz, .zst or .bz2. Or you may name just the two files. With
	*--procrep*, that one procrep serves for every profile.

*explain* [*--json*] [_CODE_]
	Say what a finding means and what to do, or list all codes.

## Rescue

*repair* [*--donor* _GOOD_]... [*--copy* _OTHER_]... [*--dry-run*] [*--json*] _FILE_ *-o* _OUT_
	Make a valid profile from a damaged one. *--donor* writes the names again
	from a healthy profile of any other run of the same executable.
	*--copy* mends the file from another copy of it, which may be damaged
	elsewhere. *--dry-run* only reports.
	A single damaged byte is corrected where just one edit fits,
	and a conversion to text is undone where it can be. The report's last line
	says whether the file is restored exactly, the measurements are intact, a
	count is unconfirmed, or calls are missing, and then their share of the run
	if that can be known.

*dump* [*--json*] [*--proc* _NAME_] _FILE_
	List the records of a profile, or the code in a procrep. *--json* writes a
	profile as text to edit.

*assemble* _FILE.jsonl_ *-o* _OUT_
	Turn that text back into a profile.

## Find what is slow

A _METRIC_ is *call_seqs* (calls made, the default), *quanta* (samples of the
clock), *allocs* (allocations) or *words* (words of memory allocated). A
procedure's _own_ cost arose in its own code, and its _total_ adds that of
everything it called. A _context_ is one procedure as reached by one chain of
callers.

*top* [*--by* _METRIC_] [*--total*] [*--spread*] [*--limit* _N_] [*--module* _NAME_] [*--modules*] [*--json*] _FILE_
	Rank procedures or modules by own cost, or with *--total* by total cost.
	*--spread* shows how a procedure's contexts differ.

*show* *--proc* _NAME_ [*--by* _METRIC_] [*--limit* _N_] [*--json*] _FILE_
	Show one procedure: its costs, who calls it, what it calls, and how often its
	branches were taken. With X.procrep beside X.data, the branches get their
	lines. A part of a name lists the procedures that have it.

*compare* [*--by* _METRIC_,...] [*--total*] [*--max-increase* _PERCENT_] [*--max-decrease* _PERCENT_] [*--limit* _N_] [*--json*] _OLD_ _NEW_
	Say how the cost changed, in the whole and by procedure. It exits 1 only if
	the whole grew by more than *--max-increase*. It exits 2 if the files cannot
	show that, as when one is invalid, lacks measurements, ended early, or fell by
	more than *--max-decrease*, which is 90 by default.

*graph* [*--by* _METRIC_] [*--root* _NAME_] [*--depth* _N_] [*--limit* _N_] [*--min-share* _PERCENT_] [*--format* dot|tree] _FILE_ [*-o* _OUT_]
	Draw the costliest contexts, with any damage in red.

*export* *--format* pprof|folded|callgrind [*--by* _METRIC_] [*--depth* _N_] _FILE_ [*-o* _OUT_]
	Write a profile for pprof, flame graphs, speedscope or KCachegrind.

*stats* [*--json*] _FILE_
	Count what a profile holds, and show where its bytes go.

## Rewrite

*merge* _FILE_|_FOLDER_... *-o* _OUT_
	Add up runs of one executable into one profile. If a file is damaged or of
	another executable, name it and write nothing. For mdprof, copy the procrep
	of any of the runs to lie beside _OUT_.

*convert* [*--to* 8|9] [*--coverage* none] _FILE_ *-o* _OUT_
	Change the version, or drop the counts of branches, to suit mdprof.
	Mercury up to 22.01.8 reads only version 8.

*canonicalize* _FILE_ *-o* _OUT_ | *--check* _FILE_...
	Write the one byte sequence that stands for a profile's meaning, or say
	whether each file is that already.

*diff* [*--ignore* quanta,program] _A_ _B_
	Compare the meaning of two profiles, whatever their order and numbering.
	With *--ignore*, leave out the clock or the program's name, to see whether
	two runs did the same work.

*roundtrip* _FILE_...
	Read each file, write it again in memory, and compare the bytes.

## Test a program that reads profiles

*generate* [*--seed* _N_] [*--nodes* _N_] [*--procs* _N_] [*--program-seed* _N_] [*--version* 8|9] [*--coverage* none|static|dynamic] [*--pair*] [*--dialect* 5b|5c|6] *-o* _OUT_
	Write a healthy profile by simulating a run. *--nodes* sets its size. Runs
	with the same *--program-seed* and *--procs* are of one executable. *--pair*
	writes the procrep too, in the variant that *--dialect* names.

*mutate* [*--pair*] [*--seed* _N_] [*--count* _N_] _FILE_ *-o* _OUT_
	Write a changed copy of a profile or procrep, valid or nearly so, to test a
	reader with. With *--count*, write that many into the folder _OUT_. With
	*--pair*, take the procrep beside _FILE_ too, and keep the two matching.

*shrink* [*--pair*] [*--test* _PROGRAM_] [*--timeout* _SECONDS_] _FILE_ *-o* _OUT_
	Cut a profile, a procrep or both down to small files with the same first
	finding, or on which _PROGRAM_ still exits 0. Replace the names, and list any
	text that is left. If it is interrupted or out of time, write the best result
	so far and exit 3.

*conformance* [*--lenient*] [*--totals*] [*--procrep* | *--pair*] [*--refusal* _STATUS_] [*--timeout* _SECONDS_] [*--all*] [*-o* _FOLDER_] _READER_ [_ARG_]...
	Run a reader on each file of a built-in suite, and list those that it wrongly
	accepts or refuses, or crashes on. With *--totals*, also check the sums that
	it prints. With *-o*, write the suite's files to a folder.

# COMMON OPTIONS

*-h*, *--help*
	List the commands, or after a command, its options and an example.

*-o*, *--output* _OUT_
	Write to this file.

*--allow* _CODE_
	On a command that checks its input, except *merge*, report this code as a note. That works
	for a warning, and for an error that leaves the links between records sound.
	It may be repeated.

*--max-input* _N_
	Refuse an input of over _N_ bytes, once unpacked. The default is 16 GiB.

*--max-repeats* _N_
	In *validate*, show each code at most _N_ times for a file. The default is 10.

# FOLDERS

*validate* and *merge* search a folder at any depth, in the byte order of the
names. The search picks files named \*.data, \*.procrep, Deep.data\* or Deep.procrep\*, compressed
or not, and any other whose first line is that of a profile or procrep. It
ignores the names of macOS's .\_ files,
follows symbolic links, searches each folder once, and never opens a pipe or
device that it finds.

If you name a folder, *validate* ends with a tally of the files. With *-q* it is printed
only if something failed. A _FOLDER_ with no profile or procrep, and anything
that cannot be read, count as not checked and give exit status 2.

# FORMATS

The exit status of *validate* is the same in each format.

*text*
	Print the findings and a verdict for each file. This is the default.

*json*
	Print one object a line, for each file. *--json* means the same. The tally
	goes to standard error.

*github*
	Print an annotation of GitHub Actions for each finding, and for each file
	that was not checked. The worst come first, and those that GitHub would not
	show are counted and become plain lines. Nothing about a file goes to standard error.

*sarif*
	Print one log in SARIF 2.1.0, with a region of bytes for each finding, and
	the text of *explain* as the help of each rule. The tally goes to standard
	error.

# EXIT STATUS

With several files, all are tried and the highest status wins.

*0*
	The file is valid, the files are the same, or the output was written with
	nothing lost.

*1*
	The file is invalid or beyond repair, or the files differ.

*2*
	There is no answer, because of wrong usage, I/O, memory, a stated limit, or a
	bug that deepdata caught.

*3*
	The output was written, but something was lost or may have changed, and the
	report says what.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, findings are not coloured on a terminal.

*TMPDIR*
	The files that *shrink* and *conformance* give to your program lie in a private
	folder there.

# EXAMPLES

Fail a CI job on any suspect profile in a folder:

	deepdata validate --strict -q profiles/

Rescue the profile of a killed run, and find its hottest procedure:

	deepdata repair --donor earlier.data Deep.data -o rescued.data++
deepdata top rescued.data

Add up a test suite's runs:

	deepdata merge runs/ -o all.data

# SEE ALSO

*dot*(1), *callgrind_annotate*(1)

The full manual is installed in share/doc/deepdata under the same prefix as this
page, which by default makes _/usr/local/share/doc/deepdata_. Start with
_docs/guide.md_ there. The folder _spec_ describes the formats and their rules.
