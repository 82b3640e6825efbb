# What t/18-twins.t puts beside Open MPI: a GPU driver, UCX's transport for it, and a component.

test-programs: $(addprefix $(BUILD)/t/fixtures/,reject-value.so cuda/libcuda.so.1 ucx/libuct_cuda.so.0 novel/mca_coll_novel.so)

$(BUILD)/t/fixtures/cuda/libcuda.so.1 $(BUILD)/t/fixtures/ucx/libuct_cuda.so.0: t/mpi/fixtures/cuda.c
	$(call say,CC ) $(CC) $(TEST_CFLAGS) -shared -fPIC $< -o $@

$(BUILD)/t/fixtures/novel/mca_coll_novel.so: t/mpi/fixtures/component.c
	$(call say,CC ) $(CC) $(TEST_CFLAGS) -shared -fPIC $< -o $@
