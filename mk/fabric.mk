# The verbs plugin. WITH_VERBS=auto builds it if libibverbs has its headers here; yes insists.

ifdef WITH_OPENIB
$(warning WITH_OPENIB is deprecated; use WITH_VERBS=auto, yes or no)
endif
VERBS_WISH := $(or $(WITH_VERBS),$(patsubst 1,yes,$(patsubst 0,no,$(WITH_OPENIB))),auto)
ifneq ($(words $(VERBS_WISH)) $(filter auto yes no,$(VERBS_WISH)),1 $(VERBS_WISH))
$(error WITH_VERBS is auto, yes or no, and not '$(VERBS_WISH)')
endif

VERBS_PLUGIN := $(BUILD)/lib/mpit/fabric/verbs.so
VERBS_FOUND := $(if $(filter no,$(VERBS_WISH)),,$(shell pkg-config --exists libibverbs && echo yes))
ifeq ($(VERBS_WISH)$(VERBS_FOUND),yes)
$(error WITH_VERBS=yes, but pkg-config finds no libibverbs; install libibverbs-dev or rdma-core-devel)
endif

.PHONY: without-verbs
built: $(if $(VERBS_FOUND),$(VERBS_PLUGIN),without-verbs)

without-verbs:
	@rm -f $(VERBS_PLUGIN)
	@echo 'built without RDMA counters: $(if $(filter no,$(VERBS_WISH)),WITH_VERBS=no,libibverbs-dev is not installed)'

$(BUILD)/obj/plugins/verbs/%.o: LIBRARY_CFLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libibverbs))
$(VERBS_PLUGIN): $(call objects,$(wildcard plugins/verbs/*.c))
	$(call say,LD ) $(LINK) -shared $^ $(shell pkg-config --libs libibverbs) -o $@

# A stand-in for libibverbs, with the adapters that Soft-RoCE cannot play.
test-programs: $(if $(VERBS_FOUND),$(BUILD)/t/adapters/libibverbs.so.1)
$(BUILD)/t/adapters/libibverbs.so.1: $(call objects,t/fabric/adapters.c)
	$(call say,LD ) $(LINK) -shared $^ -o $@
