# The fuzzers in t/fuzz. The top-level Makefile builds them with clang, in a tree of their own.

FUZZERS := $(patsubst t/fuzz/%.c,fuzz-%,$(wildcard t/fuzz/*.c))
FUZZ ?= -seed=1 -runs=200000 -max_total_time=10

.PHONY: fuzz $(FUZZERS)
fuzz: $(FUZZERS)

$(BUILD)/fuzz/%: $(BUILD)/obj/t/fuzz/%.o $(call archives,daemon site diagnose store net $(BASE))
	$(call say,LD ) $(LINK) -fsanitize=fuzzer $+ $(SQLITE_LIBS) -lm $(SYSTEM_LIBS) -o $@

$(FUZZERS): fuzz-%: $(BUILD)/fuzz/%
	@$< -dict=t/fuzz/words -max_len=512 -artifact_prefix=$<- $(FUZZ) 2>$<.log || { tail -n 40 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"
