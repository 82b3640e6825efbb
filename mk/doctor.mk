# mpit-doctor, and the job of its self-test. It needs no SQLite, so that it runs where that lacks.

built: $(BUILD)/lib/mpit/selftest $(ABIS:%=$(BUILD)/lib/mpit/selftest-%.so)

$(BUILD)/obj/src/doctor/elf-file.o: COMPILE += $(shell pkg-config --cflags libelf)
$(BUILD)/bin/mpit-doctor: $(call objects,src/cli/mpit-doctor.c) $(call archives,doctor $(FEATURES) client diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $^ $(shell pkg-config --libs libelf jansson) -lm $(SYSTEM_LIBS) -o $@

$(BUILD)/lib/mpit/selftest: $(call objects,src/doctor/rank/selftest.c) $(call archives,$(BASE))
	$(call say,LD ) $(LINK) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/obj/%/sums.o: COMPILE += -Iexamples
$(BUILD)/lib/mpit/selftest-%.so: $$(call abi_objects,$$*,src/doctor/rank/sums.c examples/witness.c) $(call archives,$(BASE))
	$(call say,LD ) $(LINK) -shared -Wl,-z,lazy $^ $(SYSTEM_LIBS) -o $@
