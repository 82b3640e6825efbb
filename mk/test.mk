# The example, and the programs that the tests run. t/README.md describes the test libraries.

TEST_MPIS ?= $(or $(MPIT_TEST_MPIS),$(HOME)/.cache/mpit-test-mpis)
PREFIX_LIBRARIES := $(notdir $(patsubst %/bin/mpiexec,%,$(wildcard $(TEST_MPIS)/*/bin/mpiexec)))
TEST_LIBRARIES := $(filter openmpi mpich,$(ABIS)) $(PREFIX_LIBRARIES)
TEST_CFLAGS := $(LANGUAGE) -Iexamples -Wall -Wextra $(if $(WERROR),-Werror) -O1 -g -pthread

.PHONY: test-programs
example: $(BUILD)/example
test-programs: example $(BUILD)/t/unit

$(BUILD)/example: examples/example.c examples/witness.c $(BUILD)/mpi.mk
	$(call say,CC ) $(MPICC_$(firstword $(ABIS))) $(TEST_CFLAGS) -rdynamic $(filter %.c,$^) -ldl -o $@
	@echo '$(firstword $(ABIS)) $(MPICC_$(firstword $(ABIS)))' >$@.mpi

$(BUILD)/t/unit: $(call objects,$(wildcard t/unit/*.c)) $(call archives,daemon $(FEATURES) client site diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $+ $(CLI_LIBS) -lcunit $(SYSTEM_LIBS) -o $@

# Intel's run-time package has no headers, so it gets those of MPICH, whose ABI it has.
prefix_cc = $(CC) -isystem $(if $(wildcard $1/include/mpi.h),$1/include,$(MPI_INCLUDE_mpich))
prefix_libs = -L$1/lib -Wl,-rpath,$1/lib -lmpi
$(foreach library,$(PREFIX_LIBRARIES),\
    $(eval MPICC_$(library) := $(call prefix_cc,$(TEST_MPIS)/$(library)))\
    $(eval MPI_LIBS_$(library) := $(call prefix_libs,$(TEST_MPIS)/$(library))))

# Each t/mpi/NAME.c becomes build/t/LIBRARY/NAME, with the witnesses linked in.
define TEST_LIBRARY_RULES
test-programs: $(patsubst t/mpi/%.c,$(BUILD)/t/$1/%,$(wildcard t/mpi/*.c))

$(BUILD)/t/$1/witness.o: examples/witness.c examples/witness.h
	$$(call say,CC ) $(MPICC_$1) $(TEST_CFLAGS) -c $$< -o $$@

$(BUILD)/t/$1/%: t/mpi/%.c $(BUILD)/t/$1/witness.o $(wildcard t/mpi/*.h)
	$$(call say,CC ) $(MPICC_$1) $(TEST_CFLAGS) -rdynamic $$(filter-out %.h,$$^) $(MPI_LIBS_$1) -ldl -lm -o $$@
endef
$(foreach library,$(TEST_LIBRARIES),$(eval $(call TEST_LIBRARY_RULES,$(library))))
