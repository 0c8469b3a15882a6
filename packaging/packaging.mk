# Installing, and the source tarball.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/deepdata

MANUAL := README.md CHANGELOG.md CONTRIBUTING.md corpus/README.md $(wildcard docs/* spec/*)
TOPIC_HEADERS := $(wildcard include/deepdata/*.h)
DIST := deepdata-$(VERSION)
DIST_FILES := .ci .clang-format .clang-tidy .clusterfuzzlite .flake8 CHANGELOG.md CONTRIBUTING.md Makefile README.md \
    corpus docs fuzz include packaging spec src tests tools

.PHONY: install uninstall dist abi abi-baseline abi-library

$(B)/deepdata.1: packaging/deepdata.1.scd
	@mkdir -p $(@D)
	scdoc < $< > $@

install: all $(B)/deepdata.1 ## Install under PREFIX (default /usr/local), within DESTDIR
	install -D -m 755 $(B)/deepdata "$(DESTDIR)$(BINDIR)/deepdata"
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(B)/libdeepdata.a $(B)/$(SONAME)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libdeepdata.so"
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" include/deepdata.h
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/deepdata" $(TOPIC_HEADERS)
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
	    -e 's|@VERSION@|$(VERSION)|' packaging/deepdata.pc.in > $(B)/deepdata.pc
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)/pkgconfig" $(B)/deepdata.pc
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(B)/deepdata.1
	install -D -m 644 packaging/deepdata.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/deepdata"
	for page in $(MANUAL); do install -D -m 644 $$page "$(DESTDIR)$(DOCDIR)/$$page" || exit 1; done

uninstall: ## Remove what install put there
	rm -f "$(DESTDIR)$(BINDIR)/deepdata" "$(DESTDIR)$(DATADIR)/man/man1/deepdata.1" \
	    "$(DESTDIR)$(DATADIR)/bash-completion/completions/deepdata" \
	    $(patsubst %,"$(DESTDIR)$(LIBDIR)/%",libdeepdata.a libdeepdata.so $(SONAME) pkgconfig/deepdata.pc) \
	    $(patsubst %,"$(DESTDIR)$(DOCDIR)/%",$(MANUAL)) \
	    $(patsubst include/%,"$(DESTDIR)$(INCLUDEDIR)/%",include/deepdata.h $(TOPIC_HEADERS))
	for folder in "$(DESTDIR)$(INCLUDEDIR)/deepdata" $(patsubst %,"$(DESTDIR)$(DOCDIR)/%",corpus docs spec) "$(DESTDIR)$(DOCDIR)"; do \
	    [ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

dist: ## Make a source tarball in build/
	@mkdir -p build
	tar -czf build/$(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --exclude=__pycache__ --transform 's|^|$(DIST)/|' $(DIST_FILES)

abi-library:
	@$(MAKE) -s $(JOBS) B=build/abi CC=gcc CFLAGS="-O0 -g" build/abi/$(SONAME)

abi: abi-library ## Fail if the library would break a program that was built against the baseline
	python3 tools/abi.py check build/abi/$(SONAME) include packaging/libdeepdata.abi
	python3 tests/abi_changes.py

abi-baseline: abi-library ## Record the library's present ABI as the baseline
	python3 tools/abi.py record build/abi/$(SONAME) include packaging/libdeepdata.abi
