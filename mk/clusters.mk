# The one object that is linked to libzmq, and what tests and measures it.

built: $(BUILD)/lib/mpit/overlay.so

$(BUILD)/obj/src/net/zeromq/%.o: LIBRARY_CFLAGS += $(shell pkg-config --cflags libzmq)
$(BUILD)/lib/mpit/overlay.so: $(call objects,src/net/zeromq/overlay.c) $(call archives,$(BASE))
	$(call say,LD ) $(LINK) -shared $^ $(shell pkg-config --libs libzmq) -o $@

test-programs: $(BUILD)/t/caller
$(BUILD)/t/caller: $(call objects,t/net/caller.c) $(call archives,net $(BASE))
	$(call say,LD ) $(LINK) $^ $(shell pkg-config --libs libzmq) $(SYSTEM_LIBS) -o $@

SIMULATED := look_at_ranks context_report traffic_read machine_cores process_usage record_report capture_start capture_finish
bench-programs test-programs: $(BUILD)/bench/simulated-nodes
$(BUILD)/bench/simulated-nodes: $(call objects,bench/simulated-nodes.c bench/simulated-ranks.c) $(call archives,daemon site diagnose store net $(BASE))
	$(call say,LD ) $(LINK) $(SIMULATED:%=-Wl,--wrap=%) $^ \
	    $(SQLITE_LIBS) -lm $(SYSTEM_LIBS) -o $@
