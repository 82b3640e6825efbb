# The Fortran twin of t/mpi/hang.c, for the distribution's libraries.

$(BUILD)/t/%/hang-fortran: t/mpi/languages/hang.F90
	$(call say,FC ) $(subst mpicc,mpif90,$(MPICC_$*)) -w -g -O0 -J $(@D) $< -o $@
test-programs: $(patsubst %,$(BUILD)/t/%/hang-fortran,$(filter openmpi mpich,$(ABIS)))

# A host that forbids ptrace, and frames that only rbp leads out of.
test-programs: $(BUILD)/t/fixtures/confined.so $(if $(MPICC_mpich),$(BUILD)/t/mpich/hang-O0)
$(BUILD)/t/%/hang-O0: t/mpi/hang.c
	$(call say,CC ) $(MPICC_$*) -O0 -g $< -o $@
