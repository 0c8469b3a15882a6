# Fuzzing. One source for each target is linked with an engine, or with replay.c and none.

FUZZ_ENGINE ?= libfuzzer
FUZZ_SECONDS ?= 10
FUZZ_RUNS ?= 0
ALL_TARGETS := $(basename $(notdir $(wildcard fuzz/targets/*.c)))
FUZZ_TARGET ?= $(ALL_TARGETS)
override FUZZ_TARGET := $(filter-out $(LEFT_OUT),$(FUZZ_TARGET))

ifneq ($(filter-out $(ALL_TARGETS),$(FUZZ_TARGET)),)
$(error FUZZ_TARGET must be among: $(ALL_TARGETS))
endif

# The targets whose input is a whole Deep.data. They share a corpus, and get the mutator.
PROFILE_TARGETS := agree builds canonicalize convert diff exports graph injury merge mutate repair reports roundtrip \
    show shrink validate
MUTATED_TARGETS := $(PROFILE_TARGETS) pair procrep
export PROFILE_TARGETS MUTATED_TARGETS

FUZZ_SUPPORT := $(wildcard fuzz/*.c fuzz/reference/*.c fuzz/oracles/*.c fuzz/generators/*.c)
TEXT_FORM_OBJ := $(addprefix $(B)/src/cli/,formats/text_read.o formats/text_write.o formats/json_fields.o messages.o \
    io/progress.o io/streams.o io/linux.o)
UNPACK_OBJ := $(addprefix $(B)/src/cli/io/,source.o contents.o codecs.o)
FUZZ_PROGRAMS := $(FUZZ_TARGET:%=$(B)/fuzz/%)

# What differs between engines. These defaults are for replaying.
ENGINE_OBJ ?= $(B)/fuzz/engines/replay.o
ENGINE_LINK ?=
MUTATOR_OBJ ?=
FUZZ_LD ?= $(CC) $(CFLAGS)
JANSSON ?= -ljansson

WORK_HOOK := -Wl,--wrap=dd_find_unexchangeable,--wrap=dd_number_by_search,--wrap=ref_search
NO_TRACING := $(if $(findstring fuzzer-no-link,$(CFLAGS)),-fno-sanitize-coverage=trace-cmp)
FUZZ_SANITIZE := -O2 -g -fsanitize=address,undefined -fno-sanitize-recover=all
libfuzzer_BUILD := B=build/libfuzzer CC=clang CFLAGS="$(FUZZ_SANITIZE) -fsanitize=fuzzer-no-link" \
    ENGINE_OBJ= ENGINE_LINK=-fsanitize=fuzzer MUTATOR_OBJ=build/libfuzzer/fuzz/engines/hook_libfuzzer.o
# Under afl-clang-fast, -fsanitize=fuzzer links AFL++'s driver, which runs in persistent mode.
afl_BUILD := B=build/afl CC=afl-clang-fast CFLAGS="$(FUZZ_SANITIZE)" AFL_QUIET=1 \
    ENGINE_OBJ= ENGINE_LINK=-fsanitize=fuzzer

.PHONY: mutants fuzz-export fuzz fuzz-programs run-replay fuzz-minimise fuzz-prune libfuzzer-programs afl-programs

$(B)/fuzz/%.o: OWN_CFLAGS := $(TEST_CFLAGS) -fPIC
# The engine should steer by the library's branches, not by those of the code that checks it.
$(FUZZ_SUPPORT:%.c=$(B)/%.o): override CFLAGS := $(filter-out -fsanitize=fuzzer-no-link -fsanitize-coverage=%,$(CFLAGS))
# Tracing comparisons takes most of the time in code that loops over a profile. The mutator and the
# dictionary supply the values that it would find there.
$(foreach object,$(LIB_OBJ),$(if $(findstring /procrep,$(object)),,$(object))): \
    override CFLAGS += $(NO_TRACING)

$(B)/libfuzzsupport.a: $(FUZZ_SUPPORT:%.c=$(B)/%.o) $(TEXT_FORM_OBJ)
	rm -f $@
	$(AR) rcs $@ $^

$(MUTATED_TARGETS:%=$(B)/fuzz/%): $(MUTATOR_OBJ)
$(B)/fuzz/totals: $(B)/src/cli/formats/totals.o
$(B)/fuzz/unpack: $(UNPACK_OBJ)
$(B)/fuzz/canonicalize: $(B)/fuzz/engines/hook_work.o

$(ALL_TARGETS:%=$(B)/fuzz/%): $(B)/fuzz/%: $(B)/fuzz/targets/%.o $(ENGINE_OBJ) $(B)/libfuzzsupport.a $(B)/libdeepdata.a
	$(FUZZ_LD) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(ENGINE_LINK) \
	    $(if $(filter assemble,$*),$(JANSSON)) $(if $(filter unpack,$*),$(UNPACK_LIBS)) \
	    $(if $(filter canonicalize,$*),$(WORK_HOOK)) -o $@

$(B)/afl-mutator.so: $(B)/fuzz/engines/hook_afl.o $(B)/libfuzzsupport.a $(B)/libdeepdata.a
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@

fuzz-programs: $(FUZZ_PROGRAMS)

run-replay: $(FUZZ_PROGRAMS)
	@python3 fuzz/engines/run.py replay --programs $(B)/fuzz --runner '$(RUNNER)' $(FUZZ_TARGET)

fuzz-export: $(FUZZ_PROGRAMS)
	@python3 fuzz/engines/run.py export --programs $(B)/fuzz $(FUZZ_TARGET)

libfuzzer-programs:
	@$(MAKE) -s $(JOBS) $(libfuzzer_BUILD) fuzz-programs

afl-programs:
	@$(MAKE) -s $(JOBS) $(afl_BUILD) fuzz-programs
	@$(MAKE) -s $(JOBS) build/afl-mutator.so

fuzz: $(FUZZ_ENGINE)-programs ## Fuzz (FUZZ_ENGINE=libfuzzer|afl, FUZZ_SECONDS=N or FUZZ_RUNS=N, FUZZ_TARGET=NAME)
	@python3 fuzz/engines/run.py $(FUZZ_ENGINE) --programs build/$(FUZZ_ENGINE)/fuzz --seconds $(FUZZ_SECONDS) \
	    --runs $(FUZZ_RUNS) $(FUZZ_TARGET)

fuzz-minimise: libfuzzer-programs ## Shrink a failing INPUT for one FUZZ_TARGET
	@python3 fuzz/engines/run.py minimise --programs build/libfuzzer/fuzz --input '$(INPUT)' --seconds $(FUZZ_SECONDS) $(FUZZ_TARGET)

# Unoptimised, so that each branch of the source counts once, however often it is inlined.
fuzz-prune: ## Replace corpus/fuzz by a few inputs that reach all that was found
	@$(MAKE) -s $(JOBS) B=build/prune CC=clang CFLAGS="-O0 -fsanitize-coverage=inline-8bit-counters,pc-table" \
	    ENGINE_OBJ= ENGINE_LINK=-fsanitize=fuzzer fuzz-programs
	@python3 fuzz/engines/run.py prune --programs build/prune/fuzz $(ALL_TARGETS)

mutants: ## Plant one-token bugs (MUTANTS=60 SEED=0), and list those that fuzzing and the tests miss
	@python3 tools/mutants.py --count $(or $(MUTANTS),60) --seed $(or $(SEED),0) \
	    --files '$(or $(MUTANT_FILES),src/*/*.[ch])' --tests "$${MUTANT_TESTS:-make test}" \
	    --places '$(PLACES)' --targets '$(FUZZ_TARGET)' --seconds $(FUZZ_SECONDS)
