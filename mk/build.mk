# The build proper. The top-level Makefile comes here once it knows that nothing is missing.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes $(if $(WERROR),-Werror)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Isrc -Iplugins -I$(BUILD)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(filter -I%,$(shell pkg-config --cflags sqlite3 ncursesw jansson)))
SQLITE_LIBS := $(shell pkg-config --libs sqlite3)
CLI_LIBS := $(SQLITE_LIBS) $(shell pkg-config --libs jansson ncursesw) -lm
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
SYSTEM_LIBS := -ldl -pthread # both are part of libc from glibc 2.34 on

# Recipes say what they make; V=1 shows the commands instead.
say = @mkdir -p $(@D); $(if $(V),set -x;,echo '  $1 $(@:$(BUILD)/%=%)';)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: built example

# Which MPIs there are is asked on every run, but the file changes only when the answer does.
$(if $(shell mkdir -p $(BUILD) && found=$$(EARLIER=$(BUILD)/mpi.mk scripts/find-mpi $(MPICC)) && echo ok && \
    { echo "$$found" | cmp -s - $(BUILD)/mpi.mk || echo "$$found" >$(BUILD)/mpi.mk; }),,\
    $(error cannot use that MPI))
include $(BUILD)/mpi.mk
ABIS_WITH_WRAPPERS := $(foreach abi,$(ABIS),$(if $(MPICC_$(abi)),$(abi)))

# The folders of src/, each before those that it uses; see docs/architecture.md.
FEATURES := tui relaunch tune replay probe report log
BASE := proc fabric symbols settings launch vars model util

GENERATED := $(foreach kind,names front wrappers checks,$(BUILD)/gen/calls-$(kind).inc)
COMMANDS := $(patsubst src/cli/%.c,$(BUILD)/bin/%,$(wildcard src/cli/mpit-*.c))
PLUGINS := $(patsubst plugins/%/,$(BUILD)/lib/mpit/plugins/%.so,$(filter-out plugins/verbs/,$(sort $(dir $(wildcard plugins/*/*.c)))))
MODULES := $(ABIS:%=$(BUILD)/lib/mpit/backend-%.so)

built: $(BUILD)/lib/libmpit-shim.so $(MODULES) $(PLUGINS) $(BUILD)/bin/mpitd $(COMMANDS)
	@$(foreach abi,$(ABIS),echo 'built for the $(abi) ABI, with $(or $(MPICC_$(abi)),$(MPI_INCLUDE_$(abi)))';)

$(BUILD)/gen/calls-%.inc: src/mpit/calls.txt src/mpit/calls.awk
	$(call say,GEN) awk -v output=$* -f src/mpit/calls.awk $< >$@

IDENTIFIED := $(sort $(shell find $(addprefix src/,$(BASE) net daemon mpit) -name '*.[ch]') src/mpit/calls.txt $(wildcard plugins/*.h))
$(BUILD)/gen/build-id.inc: $(IDENTIFIED)
	$(call say,GEN) cat $^ | sha256sum | sed -E 's/(.{16}).*/"\1"/' >$@
$(BUILD)/obj/src/util/build-id.o $(BUILD)/tidy/src/util/build-id.c.ok: $(BUILD)/gen/build-id.inc

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	$(call say,CC ) $(COMPILE) $(LIBRARY_CFLAGS) -c $< -o $@

# One archive for each folder, so that a program takes only what it uses. A plugin adds to it what
# is in its own folder of that name.
$(BUILD)/obj/lib%.a: $$(call objects,$$(filter-out src/daemon/mpitd.c,$$(wildcard src/$$*/*.c plugins/*/$$*/*.c)))
	$(call say,AR ) rm -f $@ && $(AR) qcs $@ $^
$(BUILD)/obj/libsettings.a: $(call objects,$(wildcard plugins/*.c))
archives = $(foreach folder,$1,$(BUILD)/obj/lib$(folder).a)

# The shim edits its own symbol table, so that must have a count (in DT_HASH) and hold no code.
SHIM_LINK := -Wl,--version-script=src/mpit/front/exports.map,--hash-style=both,-z,separate-code
$(BUILD)/lib/libmpit-shim.so: $(call objects,$(wildcard src/mpit/front/*.c)) $(call archives,net $(BASE))
	$(call say,LD ) $(LINK) -shared $(SHIM_LINK) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/bin/mpitd: $(call objects,src/daemon/mpitd.c) $(call archives,daemon site diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $^ $(SQLITE_LIBS) -lm $(SYSTEM_LIBS) -o $@

$(BUILD)/bin/mpit-%: $(BUILD)/obj/src/cli/mpit-%.o $(call archives,$(FEATURES) client site diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $+ $(CLI_LIBS) $(SYSTEM_LIBS) -o $@

# A plugin is its folder. Those built from MPICH or Open MPI add what that family shares.
$(foreach name,mvapich mvapich2 cray mpich-derived,$(eval FAMILY_$(name) := $(wildcard plugins/mpich/family-*.c)))
FAMILY_openmpi-derived := $(addprefix plugins/openmpi/,collectives.c family.c owners.c registry.c settings.c unused.c)
$(BUILD)/lib/mpit/plugins/%.so: $$(call objects,$$(wildcard plugins/$$*/*.c) $$(FAMILY_$$*))
	$(call say,LD ) $(LINK) -shared $^ $(SYSTEM_LIBS) -o $@

# Code that includes mpi.h is compiled once for each ABI. It is not linked to an MPI library:
# it uses whichever one of that ABI the process has loaded, and lazily, since not all have every
# function. Open MPI's handles are variables, which cannot be bound lazily, so they are made weak.
MPI_FLAGS_standard := -DMPI_ABI
WEAK_HANDLES := -D'OMPI_DECLSPEC=__attribute__((weak, visibility("default")))'
abi_objects = $(patsubst %.c,$(BUILD)/obj/$1/%.o,$(wildcard $2))
define ABI_RULES
$(BUILD)/obj/$1/%.o: %.c $(BUILD)/mpi.mk | $(GENERATED)
	$$(call say,CC ) $$(COMPILE) -fplt $$(WEAK_HANDLES) $(MPI_FLAGS_$1) -isystem $(MPI_INCLUDE_$1) -c $$< -o $$@

$(BUILD)/lib/mpit/backend-$1.so: $(call abi_objects,$1,src/mpit/backend/*.c src/mpit/mpi_t/*.c) $(call archives,net $(BASE))
	$$(call say,LD ) $$(LINK) -shared -Wl,-z,lazy $$^ $(SYSTEM_LIBS) -o $$@
endef
$(foreach abi,$(ABIS),$(eval $(call ABI_RULES,$(abi))))

# The front must jump to a wrapper, which takes its own return address for the call site.
$(BUILD)/obj/src/mpit/front/exports.o: COMPILE += -O2

# Adding to two neighbouring counters with vector instructions takes more than two additions.
$(BUILD)/obj/%/wrappers.o: COMPILE += -fno-tree-slp-vectorize -g1

include $(filter-out mk/build.mk,$(sort $(wildcard mk/*.mk)))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
