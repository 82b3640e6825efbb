# What tests preload beside the shim, to make a call fail or to count it.
test-programs: $(BUILD)/t/fixtures/failing.so $(BUILD)/t/fixtures/clock-reads.so
