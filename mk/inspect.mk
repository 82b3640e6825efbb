# The inspector behind mpit-vars and mpit-probe, and the measurements that ship with the plugins.

MEASURED := $(wildcard plugins/*/*.measured)
built: $(BUILD)/lib/mpit/inspect $(BUILD)/lib/mpit/watcher.so $(ABIS:%=$(BUILD)/lib/mpit/inspect-%.so)
built: $(addprefix $(BUILD)/lib/mpit/measured/,$(notdir $(MEASURED)))

FAMILY_intelmpi := plugins/mpich/family-variables.c

$(BUILD)/lib/mpit/inspect: $(call objects,src/mpit/inspect/programs/inspect.c) $(call archives,$(BASE))
	$(call say,LD ) $(LINK) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/lib/mpit/watcher.so: $(call objects,src/mpit/inspect/programs/watcher.c) $(call archives,$(BASE))
	$(call say,LD ) $(LINK) -shared $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/lib/mpit/inspect-%.so: $$(call abi_objects,$$*,src/mpit/inspect/module/*.c src/mpit/mpi_t/*.c) $(call archives,$(BASE))
	$(call say,LD ) $(LINK) -shared -Wl,-z,lazy $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/lib/mpit/measured/%: $$(wildcard plugins/*/$$*)
	$(call say,CP ) cp $< $@

# What the tests put in the way of the inspector.
test-programs: $(if $(MPICC_mpich),$(addprefix $(BUILD)/t/fixtures/,faulty.so no-watchpoints.so site-plugin.so))
$(BUILD)/t/fixtures/faulty.so: FIXTURE_CC = $(MPICC_mpich) -Wl,--no-as-needed
$(BUILD)/t/fixtures/%.so: t/mpi/fixtures/%.c plugins/mpit-plugin.h
	$(call say,CC ) $(or $(FIXTURE_CC),$(CC)) $(TEST_CFLAGS) -shared -fPIC $< -ldl -o $@
