# The style checks. A file that has passed clang-tidy is not checked again until something changes.

C_FILES := $(shell find src plugins t examples bench -name '*.[ch]')
SHELL_FILES := $(shell grep -rlE '^#!.*(/| )(ba)?sh$$|^# shellcheck shell' .ci scripts packaging t examples bench)
TIDY_FLAGS := $(LANGUAGE) -It -Iexamples $(LIBRARY_CFLAGS) -isystem $(MPI_INCLUDE_$(firstword $(ABIS)))
# A third of the analyzer's usual steps for each function, which keeps CI within its time.
TIDY_FLAGS += -Xclang -analyzer-config -Xclang max-nodes=75000

.PHONY: lint format
lint: $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run -Werror $(C_FILES)
	@shellcheck -x $(SHELL_FILES)
	@mypy --cache-dir=$(BUILD)/mypy --ignore-missing-imports --disallow-untyped-defs --no-error-summary packaging/spack/package.py
	@echo 'clang-format, clang-tidy, shellcheck and mypy found nothing'

format:
	@clang-format -i $(C_FILES)

$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_FILES)) $(GENERATED)
	$(call say,TIDY) clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }; touch $@
