# Tests and linters. Each way of building has its own folder, chosen by calling make again with B.

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
TEST_CFLAGS := -Isrc -Isrc/cli -Ifuzz -D_GNU_SOURCE
JOBS := -j$(shell nproc)

# gcc finds some faults only as it optimises. clang's warnings are the same at any level.
STRICT_GCC := B=build/strict-gcc CC=gcc CFLAGS="-O2 -g -Werror"
STRICT_CLANG := B=build/strict-clang CC=clang CFLAGS="-O0 -Werror"
COVERED := B=build/coverage CC=gcc CFLAGS="-O0 -g --coverage"
# Under Valgrind or gcov the real profiles take minutes. `test` has them under the sanitizers.
WITHOUT_REAL_PROFILES := env -u DEEPDATA_PROFILES -u DEEPDATA_REAL
GCOVR := gcovr --root . build/coverage --print-summary
DECODERS := src/base/cursor.h src/base/cursor.c src/data/decoder.c src/data/grammar.h src/data/label.h \
    $(addprefix src/procrep/,decoder.c body.c tables.c)

UNIT_SRC := $(wildcard tests/unit/test_*.c)
UNIT_TESTS := $(UNIT_SRC:%.c=$(B)/%)
C_FILES := $(wildcard include/*.h include/*/*.h src/*/*.[ch] src/*/*/*.[ch] tests/*/*.[ch] fuzz/*.[ch] fuzz/*/*.[ch])
TYPED_SCRIPTS := $(wildcard docs/*.py tools/*.py fuzz/engines/*.py tests/judge.py tests/bench*.py)
CLI_TESTS := $(patsubst tests/cli/%.py,cli.%,$(wildcard tests/cli/test_*.py))

# A sanitizer's exit status must not pass for "invalid".
export ASAN_OPTIONS := exitcode=99
export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
export PYTHONDONTWRITEBYTECODE := 1

.PHONY: check conformance replay-32 test-install bench coverage test exhaustive memcheck lint strict format corpus findings-list repair-judge repair-sample programs run-unit run-cli

$(B)/tests/%.o: OWN_CFLAGS := $(TEST_CFLAGS)

$(B)/tests/unit/test_%: $(B)/tests/unit/test_%.o $(B)/tests/unit/support.o $(B)/libdeepdata.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(WRAP) -lcmocka -o $@

$(B)/tests/unit/test_shortcuts: WRAP := -Wl,--wrap=dd_decode_record

# Runs a command for each word on standard input, one on each core, and keeps each one's output together.
in_parallel = xargs -n 1 -P $(shell nproc) sh -c 'out=$$($(1) 2>&1); status=$$?; echo "$$0: $$out"; [ $$status = 0 ]'

programs: $(B)/deepdata $(UNIT_TESTS) fuzz-programs

run-unit: $(UNIT_TESTS)
	@echo $^ | $(call in_parallel,$(RUNNER) $$0)

run-cli: $(B)/deepdata
	@echo $(CLI_TESTS) | $(call in_parallel,DEEPDATA=$< PYTHONPATH=tests python3 -m unittest $$0)

test: ## Run the tests and replay the fuzz corpus, under ASan and UBSan
	@$(MAKE) -s $(JOBS) all
	@$(MAKE) -s $(JOBS) B=build/sanitized CFLAGS="$(SANITIZE)" programs
	@$(MAKE) -s B=build/sanitized CFLAGS="$(SANITIZE)" run-replay run-unit run-cli

check: all ## Run the same tests on the ordinary build, as a packager would
	@$(MAKE) -s run-replay run-unit run-cli

exhaustive: $(B)/tests/unit/test_sweeps $(B)/tests/unit/test_mutants ## Run in full the sweeps that `test` only samples
	for test in $^; do DEEPDATA_EXHAUSTIVE=1 $$test || exit 1; done

memcheck: ## Run the unit tests and replay the fuzz corpus, under Valgrind
	@$(MAKE) -s $(JOBS) $(STRICT_GCC) programs
	@$(WITHOUT_REAL_PROFILES) $(MAKE) -s $(STRICT_GCC) run-replay run-unit \
	    RUNNER="valgrind -q --error-exitcode=99 --leak-check=full"

# Size arithmetic overflows first here. `assemble` and `unpack` need libraries that have no such build.
replay-32: ## Replay the fuzz corpus against a 32-bit build of the library
	@$(MAKE) -s $(JOBS) B=build/32-bit CC=gcc CFLAGS="-m32 -O0 -g -Werror -fsanitize=undefined -fno-sanitize-recover=all" \
	    FUZZ_TARGET="$(filter-out assemble unpack,$(ALL_TARGETS))" TEXT_FORM_OBJ= run-replay

test-install: ## Install from the tarball and from a clone, and use the result
	@bash tests/install.sh

coverage: ## Measure what the fuzz corpus reaches of the library, alone and with the unit tests
	@$(MAKE) -s $(JOBS) $(COVERED) programs
	@echo "The fuzz corpus alone, in the decoders:"
	@find build/coverage -name '*.gcda' -delete
	@$(MAKE) -s $(COVERED) run-replay >/dev/null
	@$(GCOVR) $(DECODERS:%=--filter %) --fail-under-line 100 -o build/coverage/decoders.txt
	@build/coverage/tests/unit/test_findings
	@echo "The corpus and the unit tests, in the library (build/coverage/index.html has the lines):"
	@$(WITHOUT_REAL_PROFILES) $(MAKE) -s $(COVERED) run-unit >build/coverage/tests.log 2>&1 || \
	    { cat build/coverage/tests.log; false; }
	@$(GCOVR) --filter src/ --exclude src/cli/ --fail-under-line 95 --fail-under-branch 90 \
	    --html-details build/coverage/index.html -o build/coverage/library.txt --txt

strict:
	@$(MAKE) -s $(JOBS) $(STRICT_GCC) programs
	@$(MAKE) -s $(JOBS) $(STRICT_CLANG) programs

lint: strict ## Check format, run the linters, and compile strictly with gcc and clang
	@clang-format --dry-run -Werror $(C_FILES)
	shellcheck .ci/run .clusterfuzzlite/build.sh packaging/deepdata.bash $(wildcard tools/*.sh fuzz/*.sh tests/*.sh)
	flake8 docs fuzz tests tools
	mypy --strict --follow-imports=silent --cache-dir build/mypy $(TYPED_SCRIPTS)
	@echo clang-tidy; printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $(shell nproc) -I {} \
	    sh -c 'out=$$(clang-tidy --quiet {} -- $(BASE_CFLAGS) $(TEST_CFLAGS) 2>&1) || { echo "$$out"; exit 1; }'

format: ## Reformat the C code
	clang-format -i $(C_FILES)

bench: $(B)/deepdata ## Measure speed and memory
	@python3 tests/bench.py $< build/bench

repair-judge: $(B)/deepdata ## Repair random injuries (INJURIES=20000 SEED=0), and compare with the originals
	python3 tests/judge.py $< $(or $(INJURIES),20000) --seed $(or $(SEED),0)

repair-sample: $(B)/deepdata ## Judge a fixed sample of injuries, as CI does
	python3 tests/judge.py $< 400 --seed 0 $(if $(DEEPDATA_PROFILES),--flips --holes --stride 47)

conformance: $(B)/deepdata ## Run a reader over the conformance suite (READER=COMMAND)
	@$< conformance $(READER)

corpus: ## Rebuild the samples in corpus/
	python3 tests/make_corpus.py corpus

findings-list: $(B)/deepdata ## Rewrite the list in spec/findings.md from the table of codes
	{ sed '/^```/q' spec/findings.md; $< explain; echo '```'; } > $(B)/findings.md
	mv $(B)/findings.md spec/findings.md
