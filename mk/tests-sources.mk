# A program that tells how many OpenMP threads each rank really runs.
test-programs: $(TEST_LIBRARIES:%=$(BUILD)/t/%/team)
$(BUILD)/t/%/team: t/mpi/openmp/team.c
	$(call say,CC ) $(MPICC_$*) $(TEST_CFLAGS) -fopenmp $< $(MPI_LIBS_$*) -o $@
