# The libraries that t/mpi/places.c opens, for the distribution's MPIs.

$(BUILD)/t/%/grid.so: t/mpi/places/grid.cc
	$(call say,CXX) $(subst mpicc,mpicxx,$(MPICC_$*)) -w -g -O2 -shared -fPIC $< -o $@
$(BUILD)/t/%/halo.so: t/mpi/places/halo.f90
	$(call say,FC ) $(subst mpicc,mpif90,$(MPICC_$*)) -w -g -O0 -shared -fPIC -J $(@D) $< -o $@
test-programs: $(foreach abi,$(filter openmpi mpich,$(ABIS)),$(BUILD)/t/$(abi)/grid.so $(BUILD)/t/$(abi)/halo.so)
