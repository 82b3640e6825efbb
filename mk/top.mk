# The program that bench/top measures mpit-top with.

bench-programs: $(BUILD)/bench/top-meter

$(BUILD)/bench/top-meter: $(call objects,bench/top-meter.c) $(call archives,net $(BASE))
	$(call say,LD ) $(LINK) $^ -lutil $(SYSTEM_LIBS) -o $@
