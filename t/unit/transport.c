/* What carried a job's bytes, and the findings of transport, from made-up rows. */
#include "made-up-job.h"
#include "model/transports.h"

#define GIB (INT64_C(1) << 30)
#define OPEN_MPI_4 "Open MPI v4.1.4"
#define MPICH_4 "MPICH Version: 4.0.2"

/* Each host has two ranks, which sent a million messages and 2 GiB through shared memory. */
static struct machine *make_job(const char *library, int hosts, const char *sizes)
{
    begin_job(library, "mpiexec ./a");
    for (int i = 0; i < hosts; i++) {
        struct machine *host = add_host(2);
        host->sent_messages = 1000000;
        host->sent_bytes = 2 * GIB;
        host->tcp_connections = host->tcp_local_bytes = host->tcp_remote_bytes = 0;
        host->shared_bytes = 4 << 20;
        host->single_copy = SINGLE_COPY_ALLOWED;
        add_rank(30);
        add_rank(30);
    }
    struct call *call = REPORT_ADD(&job, calls);
    call->name = "MPI_Isend";
    call->count = INT64_C(1000000) * hosts;
    call->sizes = sizes;
    return job.hosts.rows;
}

static void add_setting(const char *name, const char *value)
{
    struct variable *variable = REPORT_ADD(&job, variables);
    variable->name = name;
    variable->value = value;
}

static const char *transports(void)
{
    const char *text = "";
    job.transports.count = 0;
    transports_add(&job);
    FOR_EACH (row, job.transports)
        text = report_printf(&job, "%s%s%s", text, *text ? " " : "", text_or(row->name, "?"));
    return text;
}

static void the_evidence_is_weighed(void)
{
    struct machine *host = make_job(MPICH_4, 1, NULL);
    ASSERT_TEXT(transports(), "shared-memory");
    host->tcp_local_bytes = 1 << 20; /* of setting connections up, and keeping them alive */
    ASSERT_TEXT(transports(), "shared-memory");
    host->adapter = "infiniband/uverbs0";
    host->rdma_packets = 5000000000; /* some other job's */
    ASSERT_TEXT(transports(), "shared-memory");
    host->rdma_packets = 1500000;
    ASSERT_TEXT(transports(), "?");
    host->tcp_local_bytes = 0;
    host->shared_bytes = 4096;
    ASSERT_TEXT(transports(), "rdma");
    host->adapter = NULL;
    ASSERT_TEXT(transports(), "?");
    host->tcp_local_bytes = 2 * GIB;
    ASSERT_TEXT(transports(), "tcp");
    host->tcp_local_bytes = UNKNOWN;
    ASSERT_TEXT(transports(), "?");

    host = make_job(MPICH_4, 2, NULL);
    ASSERT_TEXT(transports(), "shared-memory ?");
    host->adapter = "infiniband/uverbs0";
    host->rdma_packets = 400000;
    ASSERT_TEXT(transports(), "shared-memory rdma");
    host[1].tcp_local_bytes = host[1].tcp_remote_bytes = GIB;
    ASSERT_TEXT(transports(), "shared-memory tcp tcp");
}

static void use_tcp(const char *library)
{
    struct machine *host = make_job(library, 1, NULL);
    host->tcp_local_bytes = 2 * GIB;
    host->tcp_local_segments = 1000000;
    transports();
}

static void tcp_on_one_host_is_traced_to_its_setting(void)
{
    static const char *const lists[][3] = {
        {OPEN_MPI_4, "tcp,self", "set OMPI_MCA_btl tcp,self,vader"},
        {OPEN_MPI_4, "^openib,vader,uct", "set OMPI_MCA_btl ^openib,uct"},
        {OPEN_MPI_4, "^vader", "set OMPI_MCA_btl "},
        {OPEN_MPI_4, "^openib", ""},
        {"Open MPI v5.0.1", "self,tcp", "set OMPI_MCA_btl self,tcp,sm"},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        use_tcp(lists[i][0]);
        add_setting("btl", lists[i][1]);
        ASSERT_TEXT(remedies(), ""); /* another pml is in use */
        add_setting("pml_ob1_priority", "20");
        ASSERT_TEXT(remedies(), lists[i][2]);
        ASSERT_TEXT(found(), "tcp-on-one-host 0-1 4%");
    }
    use_tcp(MPICH_4);
    struct env_variable *variable = add_variable("UCX_TLS", "tcp");
    ASSERT_TEXT(remedies(), "set UCX_TLS tcp,sm");
    variable->value = "^sm";
    ASSERT_TEXT(remedies(), "unset UCX_TLS");
    use_tcp("Intel(R) MPI Library 2021.17");
    add_variable("I_MPI_FABRICS", "ofi");
    ASSERT_TEXT(remedies(), "set I_MPI_FABRICS shm:ofi");
}

static void rdma_is_unused_only_where_all_hosts_have_it(void)
{
    make_job(MPICH_4, 2, NULL)->tcp_remote_bytes = GIB;
    transports();
    add_variable("UCX_NET_DEVICES", "eth0");
    FOR_EACH (host, job.hosts) {
        ASSERT_TEXT(found(), "");
        CU_ASSERT(why_unchecked("rdma-unused") != NULL);
        for (int i = 0; i < 2; i++) {
            struct port *port = REPORT_ADD(&job, ports);
            port->host = host->host;
            port->state = "active";
        }
    }
    ASSERT_TEXT(found(), "rdma-unused 0-3 -");
    ASSERT_TEXT(remedies(), "unset UCX_NET_DEVICES");
    ASSERT_TEXT(why_unchecked("rdma-unused"), NULL);
}

static void single_copies_matter_only_to_large_messages(void)
{
    make_job(MPICH_4, 1, "1024=1000000");
    transports();
    struct env_variable *variable = add_variable("UCX_TLS", "posix,self");
    ASSERT_TEXT(found(), "");
    job.calls.rows->sizes = "262144=1000000";
    ASSERT_TEXT(found(), "no-single-copy 0-1 -");
    ASSERT_TEXT(remedies(), "set UCX_TLS posix,self,cma");
    variable->value = "^knem,xpmem";
    ASSERT_TEXT(found(), "");
    job.hosts.rows->single_copy = NULL;
    CU_ASSERT(why_unchecked("no-single-copy") != NULL);
    job.hosts.rows->single_copy = "the kernel refuses";
    ASSERT_TEXT(found(), "no-single-copy 0-1 -");
    ASSERT_TEXT(remedies(), "");
}

static void an_eager_limit_matters_only_below_the_messages(void)
{
    make_job(MPICH_4, 1, "0=5,1024=8000000");
    transports();
    struct env_variable *variable = add_variable("UCX_RNDV_THRESH", "128");
    ASSERT_TEXT(found(), "eager-limit 0-1 10%");
    ASSERT_TEXT(remedies(), "unset UCX_RNDV_THRESH");
    static const char *const harmless[] = {"4k", "auto", "inf", "1m", ""};
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        variable->value = harmless[i];
        ASSERT_TEXT(found(), "");
    }

    make_job(OPEN_MPI_4, 1, "1024=8000000");
    transports();
    add_setting("pml_ob1_priority", "20");
    add_setting("btl_tcp_eager_limit", "128");
    ASSERT_TEXT(found(), "");
    add_setting("btl_vader_eager_limit", "128");
    ASSERT_TEXT(remedies(), "set OMPI_MCA_btl_vader_eager_limit 4096");
}

SUITE("transport", TEST(the_evidence_is_weighed), TEST(tcp_on_one_host_is_traced_to_its_setting),
      TEST(rdma_is_unused_only_where_all_hosts_have_it),
      TEST(single_copies_matter_only_to_large_messages),
      TEST(an_eager_limit_matters_only_below_the_messages))
