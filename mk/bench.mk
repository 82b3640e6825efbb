# The programs that bench/run measures.

.PHONY: bench-programs
bench-programs: $(BUILD)/bench/process-time $(foreach abi,$(ABIS_WITH_WRAPPERS),$(BUILD)/bench/$(abi)/job $(BUILD)/bench/$(abi)/two-clocks.so)

$(BUILD)/bench/%/job: bench/job.c
	$(call say,CC ) $(MPICC_$*) $(LANGUAGE) -Wall -Wextra -O2 -fno-ipa-cp -fno-ipa-sra -g $< -o $@

$(BUILD)/bench/%/two-clocks.so: bench/two-clocks.c
	$(call say,CC ) $(MPICC_$*) $(LANGUAGE) -Wall -Wextra -O2 -shared -fPIC $< -o $@

$(BUILD)/bench/process-time: bench/process-time.c
	$(call say,CC ) $(CC) $(LANGUAGE) -Wall -Wextra -O2 $< -o $@
