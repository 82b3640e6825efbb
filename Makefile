# make          builds into build/, for every MPI that it finds; installs nothing
# make demo     installs what is missing, then finds and fixes what slows a small job
# make test     installs what is missing, then runs the tests; TESTS=t/NAME.t picks some
# make install  builds and installs into PREFIX (/usr/local); `make uninstall` takes it away
# make install-backend MPICC=/path/to/mpicc    adds one more MPI to the tree in PREFIX
# make dist     packs the sources; `make deb` makes a Debian package
# make bench    measures the cost; PARTS="time start" picks some, PEERS=a.so adds other tools
# make lint     clang-format, clang-tidy, shellcheck and mypy; `make format` fixes the first
# make fuzz     libFuzzer on the parsers; FUZZ=-max_total_time=600 runs each for longer
# make sanitize runs some of the tests under ASan and UBSan; TESTS=t/NAME.t picks others
#
# MPICC="/path/to/mpicc ..." adds MPI libraries that are not on PATH, and MPI_ABI_INCLUDE=DIR the
# header of the MPI-5 standard ABI. DESTDIR, CC, CFLAGS, CPPFLAGS and LDFLAGS mean what they usually do.

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS := -j$(shell nproc 2>/dev/null || echo 1)

.PHONY: all demo test install install-backend uninstall dist deb bench fuzz sanitize lint format clean
all:
	@CC='$(CC)' MPICC='$(MPICC)' scripts/packages check
	@$(MAKE) --no-print-directory -f mk/build.mk built

demo:
	@MPICC='$(firstword $(MPICC))' scripts/packages install build demo
	@$(MAKE) --no-print-directory $(JOBS) -f mk/build.mk built example
	@BUILD='$(BUILD)' examples/demo

test:
	@scripts/packages install build test
	@MPI_ABI_INCLUDE="$${MPI_ABI_INCLUDE:-$${MPIT_TEST_MPIS:-$$HOME/.cache/mpit-test-mpis}/mpich5/include}" \
	    $(MAKE) --no-print-directory $(JOBS) -f mk/build.mk built test-programs
	@BUILD='$(BUILD)' t/run $(TESTS)

install: all
	@scripts/install tree

install-backend:
	$(if $(filter 1,$(words $(MPICC))),,$(error name one MPI: make $@ MPICC=/path/to/mpicc PREFIX=...))
	@$(MAKE) --no-print-directory -f mk/build.mk $@

uninstall:
	@scripts/install remove

dist:
	@scripts/dist

deb: all
	@scripts/deb

bench:
	@scripts/packages install build bench
	@$(MAKE) --no-print-directory $(JOBS) -f mk/build.mk built bench-programs
	@BUILD='$(BUILD)' PEERS='$(abspath $(PEERS))' bench/run $(PARTS)

SANITIZE := -g -fsanitize=address,undefined -fno-sanitize-recover=all

fuzz:
	@$(MAKE) --no-print-directory $(JOBS) -f mk/build.mk $@ BUILD='$(BUILD)/fuzzing' CC=clang \
	    CFLAGS='-O0 $(SANITIZE) -fsanitize=fuzzer-no-link' WERROR=

SANITIZED_TESTS := $(wildcard $(patsubst %,t/%-*.t,00 09 11 20 22 30 50 53 58 60 62 63 70 71 74 83 94))

# The test programs get ASan too, since its allocator must come before libc's. Only the libraries
# that have compiler wrappers are tested. gcc's UBSan obeys log_path beside ASan only if each object
# has a private copy of it. t/lib/sanitizers.sh collects the reports.
sanitize:
	@$(foreach mpi,OMPI MPICH,$(mpi)_CC='$(CC) -fsanitize=address' \
	        $(mpi)_CXX='g++ -fsanitize=address' $(mpi)_FC='gfortran -fsanitize=address') \
	    MPIT_TEST_MPIS=/nonexistent MPIT_TEST_STRICT= MPIT_TEST_LONG= \
	    $(MAKE) --no-print-directory test BUILD='$(BUILD)/sanitized' CFLAGS='-O0 $(SANITIZE)' WERROR= \
	    LDFLAGS='-static-libubsan -Wl,--exclude-libs,libubsan.a' TESTS='$(or $(TESTS),$(SANITIZED_TESTS))'

lint format:
	@$(MAKE) --no-print-directory $(JOBS) -f mk/build.mk $@

clean:
	rm -rf '$(BUILD)'

export BUILD CC CFLAGS CPPFLAGS LDFLAGS MPICC MPI_ABI_INCLUDE PREFIX DESTDIR
