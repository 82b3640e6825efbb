# The program on which the tests and bench/findings plant faults of placement and transport.
test-programs: $(TEST_LIBRARIES:%=$(BUILD)/t/%/stencil)
$(BUILD)/t/%/stencil: t/mpi/openmp/stencil.c
	$(call say,CC ) $(MPICC_$*) $(TEST_CFLAGS) -fopenmp $< $(MPI_LIBS_$*) -lm -o $@
