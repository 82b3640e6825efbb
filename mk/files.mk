# What the fuzzer of the settings files needs beyond the others: mpit-check, a plugin, and seeds.

$(BUILD)/fuzz/settings: $(call objects,$(wildcard plugins/openmpi/*.c)) $(call archives,$(BASE))
fuzz-settings: override FUZZ += -seed_inputs=$(shell echo t/fuzz/settings-seeds/* | tr ' ' ,)
