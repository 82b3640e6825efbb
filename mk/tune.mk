# The program that bench/tune tunes.

bench-programs: $(foreach abi,$(ABIS_WITH_WRAPPERS),$(BUILD)/bench/$(abi)/collectives)

$(BUILD)/bench/%/collectives: bench/collectives.c
	$(call say,CC ) $(MPICC_$*) $(LANGUAGE) -Wall -Wextra -O2 -g $< -o $@
