# The Fortran twin of t/mpi/hang.c, for the distribution's libraries.

$(BUILD)/t/%/hang-fortran: t/mpi/languages/hang.F90
	$(call say,FC ) $(subst mpicc,mpif90,$(MPICC_$*)) -w -g -O0 -J $(@D) $< -o $@
test-programs: $(patsubst %,$(BUILD)/t/%/hang-fortran,$(filter openmpi mpich,$(ABIS)))
