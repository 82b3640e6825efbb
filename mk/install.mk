# The program behind the shells' completion, and adding one MPI to an installed tree.

built: $(BUILD)/lib/mpit/complete

$(BUILD)/lib/mpit/complete: $(call objects,$(wildcard src/complete/*.c)) $(call archives,cli client store net core)
	$(call say,LD ) $(LINK) $^ $(CLI_LIBS) $(SYSTEM_LIBS) -o $@

# The MPI that MPICC names comes first.
.PHONY: install-backend
install-backend: $(foreach kind,backend inspect selftest,$(BUILD)/lib/mpit/$(kind)-$(firstword $(ABIS)).so)
	@scripts/install backend $(firstword $(ABIS))
