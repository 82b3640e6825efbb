# What t/15-handshake.t and t/16-footprint.t preload beside the shim.
test-programs: $(BUILD)/t/fixtures/failing.so $(BUILD)/t/fixtures/clock-reads.so
