# `make help` lists the targets. Everything built goes under build/.

CFLAGS ?= -O2 -g
B ?= build

VERSION := $(shell sed -n 's/^\#define DD_VERSION "\(.*\)"/\1/p' include/deepdata/base.h)
SONAME := libdeepdata.so.1
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
BASE_CFLAGS := -std=c11 $(WARNINGS) -Iinclude -D_FILE_OFFSET_BITS=64
# Only the library sees its own headers: the command line is an ordinary user of the public API.
LIB_CFLAGS := -Isrc -fPIC -fvisibility=hidden -fno-semantic-interposition
# Under -std=c11, glibc and musl hide POSIX unless asked. macOS and FreeBSD show it.
FEATURES := -D_DEFAULT_SOURCE
CLI_CFLAGS := -Isrc/cli $(FEATURES) -pthread
UNPACK_LIBS := -lz -llzma -lzstd -lbz2
CLI_LIBS := -ljansson $(UNPACK_LIBS)

CLI_SRC := $(wildcard src/cli/*.c src/cli/*/*.c)
LIB_SRC := $(filter-out $(CLI_SRC),$(wildcard src/*/*.c))
SUITE := $(sort $(wildcard corpus/expected.tsv $(patsubst %,corpus/%/*,valid invalid beside totals)))
CLI_OBJ := $(CLI_SRC:%.c=$(B)/%.o) $(B)/suite.o
LIB_OBJ := $(LIB_SRC:%.c=$(B)/%.o)

.PHONY: all deps demo clean help
.DELETE_ON_ERROR:
.SECONDARY:

all: $(B)/deepdata $(B)/libdeepdata.a $(B)/$(SONAME) ## Build the tool and the libraries

$(LIB_OBJ): OWN_CFLAGS := $(LIB_CFLAGS)
$(CLI_OBJ): OWN_CFLAGS := $(CLI_CFLAGS)

$(B)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(B)/suite.c: tools/embed-suite.sh $(SUITE)
	@mkdir -p $(@D)
	@sh $< $(SUITE:corpus/%=%) > $@

$(B)/suite.o: $(B)/suite.c src/cli/suite.h
	$(CC) $(BASE_CFLAGS) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(B)/libdeepdata.a: $(LIB_OBJ)
	rm -f $@
	$(AR) rcs $@ $^

$(B)/$(SONAME): $(LIB_OBJ) packaging/libdeepdata.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=packaging/libdeepdata.map \
	    $(LIB_OBJ) -o $@

$(B)/deepdata: $(CLI_OBJ) $(B)/libdeepdata.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CLI_LIBS) -pthread -o $@

deps: ## Install the Debian packages that are missing (SET=build, test or all)
	@sh tools/install-packages.sh $(or $(SET),test)

demo: ## Build, then validate a healthy and a damaged sample
	@$(MAKE) -s -j$$(nproc) all
	$(B)/deepdata validate corpus/valid/sample.data
	$(B)/deepdata validate corpus/invalid/slot-kind-mismatch.data; test $$? = 1

clean: ## Remove everything built
	rm -rf build

help: ## Show this list
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 15

include packaging/packaging.mk tests/tests.mk tests/musl.mk fuzz/fuzz.mk

-include $(wildcard $(B)/*/*.d $(B)/*/*/*.d $(B)/*/*/*/*.d)
