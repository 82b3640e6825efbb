# What commands load or run so as to need no library themselves, and adding an MPI to a tree.

built: $(BUILD)/lib/mpit/complete $(BUILD)/lib/mpit/tuning.so $(BUILD)/lib/mpit/after-run $(BUILD)/lib/mpit/follow

$(BUILD)/lib/mpit/tuning.so: $(call objects,src/tune/at-launch.c) $(call archives,$(FEATURES) client diagnose store net $(BASE))
	$(call say,LD ) $(LINK) -shared $^ $(CLI_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/lib/mpit/complete: $(call objects,$(wildcard src/complete/*.c)) $(call archives,$(FEATURES) client diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $^ $(CLI_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/lib/mpit/follow: $(call objects,src/report/follow/main.c) $(call archives,client diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $+ $(CLI_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/lib/mpit/after-run: $(call objects,src/report/after-run/main.c) $(call archives,$(FEATURES) client diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $+ $(CLI_LIBS) $(SYSTEM_LIBS) -o $@

# The MPI that MPICC names comes first.
.PHONY: install-backend
install-backend: $(foreach kind,backend inspect selftest,$(BUILD)/lib/mpit/$(kind)-$(firstword $(ABIS)).so)
	@scripts/install backend $(firstword $(ABIS))
