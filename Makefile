# make          builds into build/, for every MPI that it finds; installs nothing
# make demo     installs what is missing, then changes the algorithm of a small running job
# make test     installs what is missing, then runs the tests; TESTS=t/NAME.t picks some
# make lint     clang-format, clang-tidy and shellcheck; `make format` fixes the first
#
# MPICC="/path/to/mpicc ..." adds MPI libraries that are not on PATH.

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS := -j$(shell nproc 2>/dev/null || echo 1)

.PHONY: all demo test lint format clean
all:
	@CC='$(CC)' MPICC='$(MPICC)' scripts/packages check
	@$(MAKE) --no-print-directory -f mk/build.mk built

demo:
	@MPICC='$(firstword $(MPICC))' scripts/packages install build demo
	@$(MAKE) --no-print-directory $(JOBS) -f mk/build.mk built example
	@BUILD='$(BUILD)' examples/demo

test:
	@scripts/packages install build test
	@$(MAKE) --no-print-directory $(JOBS) -f mk/build.mk built test-programs
	@BUILD='$(BUILD)' t/run $(TESTS)

lint format:
	@$(MAKE) --no-print-directory $(JOBS) -f mk/build.mk $@

clean:
	rm -rf '$(BUILD)'

export BUILD CC CFLAGS CPPFLAGS LDFLAGS MPICC
