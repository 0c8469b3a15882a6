# The library and the tool on musl. Its headers are held to POSIX.1-2008, so another call does not compile.
#
# Debian builds the tool's dependencies only for glibc. Their static libraries link with musl all the
# same, given the few functions in helpers/fortify.c. Only their own headers are put within reach.

MUSL := build/musl
MUSL_HEADERS := bzlib.h jansson.h jansson_config.h lzma lzma.h xxhash.h zconf.h zlib.h zstd.h zstd_errors.h
MUSL_LIBS = $(foreach name,jansson z lzma zstd bz2,$(shell gcc -print-file-name=lib$(name).a))

.PHONY: test-musl

$(MUSL)/fortify.o: tests/helpers/fortify.c
	@mkdir -p $(MUSL)/include
	@ln -sf $(MUSL_HEADERS:%=/usr/include/%) $(MUSL)/include
	@musl-gcc $(BASE_CFLAGS) -c $< -o $@

# The tests compile helpers of their own, so they must not inherit CC.
test-musl: all $(MUSL)/fortify.o ## Build against musl, and run the command-line tests on that build
	@$(MAKE) -s $(JOBS) B=$(MUSL) CC=musl-gcc CFLAGS="-O1 -Werror" CPPFLAGS="-isystem $(MUSL)/include" \
	    FEATURES=-D_XOPEN_SOURCE=700 CLI_LIBS="$(MUSL_LIBS) $(MUSL)/fortify.o" all
	@env -u DEEPDATA_PROFILES -u DEEPDATA_REAL DEEPDATA_PLAIN=$(MUSL)/deepdata $(MAKE) -s B=$(MUSL) run-cli
