# The program in which libdw turns addresses into names, so that mpitd itself does not need it.

built: $(BUILD)/lib/mpit/symbols

$(BUILD)/obj/src/symbols/reader/%.o: LIBRARY_CFLAGS += $(shell pkg-config --cflags libdw)
$(BUILD)/lib/mpit/symbols: $(call objects,$(wildcard src/symbols/reader/*.c)) $(call archives,util)
	$(call say,LD ) $(LINK) $^ $(shell pkg-config --libs libdw libelf) $(SYSTEM_LIBS) -o $@

# And the one in which it unwinds stacks.
built: $(BUILD)/lib/mpit/unwind

$(BUILD)/obj/src/symbols/unwinder/%.o: LIBRARY_CFLAGS += $(shell pkg-config --cflags libdw)
$(BUILD)/lib/mpit/unwind: $(call objects,$(wildcard src/symbols/unwinder/*.c)) $(call archives,util)
	$(call say,LD ) $(LINK) $^ $(shell pkg-config --libs libdw libelf) $(SYSTEM_LIBS) -o $@
