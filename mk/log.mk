# The program with which bench/logs simulates a week-long job.

bench-programs: $(BUILD)/bench/week

$(BUILD)/bench/week: $(call objects,bench/week.c) $(call archives,daemon store $(BASE))
	$(call say,LD ) $(LINK) $^ $(SQLITE_LIBS) -lm $(SYSTEM_LIBS) -o $@
