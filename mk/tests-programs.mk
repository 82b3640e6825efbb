# What t/4*.t needs beyond t/mpi/*.c: a program in several languages, and a second PMPI tool.

# A library's Fortran modules serve only if our gfortran can read them: it writes version 15.
readable_modules = $(shell zcat $1/include/mpi.mod 2>/dev/null | head -n 1 | grep -q "version '15'" && echo f90 f08)
prefix_fortran_libs = $(if $(wildcard $1/lib/libmpi_mpifh.so),-lmpi_usempif08 -lmpi_usempi_ignore_tkr -lmpi_mpifh,-lmpifort)

$(foreach library,$(filter openmpi mpich,$(TEST_LIBRARIES)),\
    $(eval MPIFC_$(library) := $(subst mpicc,mpif90,$(MPICC_$(library))))\
    $(eval BINDINGS_$(library) := mpif f90 f08 cxx)\
    $(eval BINDING_LIBS_$(library) := -l$(if $(filter mpich,$(library)),mpichcxx,mpi_cxx) -lstdc++))
$(foreach library,$(PREFIX_LIBRARIES),$(foreach prefix,$(TEST_MPIS)/$(library),\
    $(eval MPIFC_$(library) := gfortran -I$(if $(wildcard $(prefix)/include/mpif.h),$(prefix)/include,$(MPI_INCLUDE_mpich)))\
    $(eval BINDINGS_$(library) := mpif $(call readable_modules,$(prefix)))\
    $(eval BINDING_LIBS_$(library) := $(call prefix_fortran_libs,$(prefix)))))

FORTRAN_mpif := -DHANDLE=
FORTRAN_f90 := -DHANDLE= -DMODULE=mpi
FORTRAN_f08 := -DHANDLE=MPI_Op -DMODULE=mpi_f08

define LANGUAGE_RULES
test-programs: $(addprefix $(BUILD)/t/$1/,languages tool-classic.so tool-chained.so)

$(BUILD)/t/$1/binding-%.o: t/mpi/languages/fortran.F90
	$$(call say,FC ) $(MPIFC_$1) -w $$(FORTRAN_$$*) -DSTART=$$*_start -DSTOP=$$*_end -DSUM=$$*_sum -c $$< -o $$@

$(BUILD)/t/$1/binding-cxx.o: t/mpi/languages/bindings.cc
	$$(call say,CXX) $(subst mpicc,mpicxx,$(MPICC_$1)) -w -c $$< -o $$@

$(BUILD)/t/$1/languages.o: t/mpi/languages/main.c t/mpi/steps.h
	$$(call say,CC ) $(MPICC_$1) $(TEST_CFLAGS) -c $$< -o $$@

$(BUILD)/t/$1/languages: $(BUILD)/t/$1/languages.o $(BUILD)/t/$1/witness.o $(BINDINGS_$1:%=$(BUILD)/t/$1/binding-%.o)
	$$(call say,LD ) $(MPIFC_$1) $$^ $(BINDING_LIBS_$1) $(MPI_LIBS_$1) -ldl -o $$@

$(BUILD)/t/$1/tool-%.so: t/mpi/fixtures/tool.c
	$$(call say,CC ) $(MPICC_$1) $(TEST_CFLAGS) $$(if $$(filter chained,$$*),-DCHAINED) -shared -fPIC $$< $(MPI_LIBS_$1) -ldl -o $$@
endef
$(foreach library,$(TEST_LIBRARIES),$(eval $(call LANGUAGE_RULES,$(library))))
