# What t/36-verdicts.t loads beside the shim.
test-programs: $(patsubst %,$(BUILD)/t/fixtures/env-%.so,asks walks defines allocates)

# An IFUNC resolver can call another library only if that call has been bound already.
$(BUILD)/t/fixtures/env-allocates.so: FIXTURE_FLAGS = -fno-plt -Wl,-z,now
$(BUILD)/t/fixtures/env-%.so: t/mpi/fixtures/getenv-user.c
	$(call say,CC ) $(CC) $(TEST_CFLAGS) $(FIXTURE_FLAGS) -DWAY_$* -shared -fPIC $< -ldl -o $@
