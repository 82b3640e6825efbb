#include "daemon/fabric.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fabric/ports.h"
#include "model/pack.h"
#include "util/base.h"

#define IDLE_INTERVAL (10 * NS_PER_S)
#define FRESH (NS_PER_S / 2)
#define OLD (3 * NS_PER_S)

enum {
    TIMEOUT_MS = 20,
    LONGEST_READING_S = 300, /* so that a reader that hangs does not outlast the job for ever */
    /* The least time between readings, as a multiple of the processor time that one takes. */
    IDLE_THRIFT = 2000,
    WATCHED_THRIFT = 200,
};

/* The reader fills the copy that is not the latest, and then counts it. */
static struct kvs {
    _Atomic uint64_t readings;
    _Atomic int64_t read, cost;
    _Atomic bool final; /* there are no ports, so there will be no other reading */
    struct copy {
        size_t size;
        char rows[2 << 20];
    } copies[2];
} * kvs;

/* A byte asks for a reading, and one comes back when it is done. */
static int bell = -1;

static int64_t processor_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * NS_PER_S + used.tv_nsec;
}

static void publish(struct ports *ports, const char *host)
{
    struct report report = {0};
    struct buffer packed = {0};
    struct copy *copy = &kvs->copies[(kvs->readings + 1) % 2];
    int64_t before = processor_ns();
    alarm(LONGEST_READING_S);
    ports_read(ports, host, &report);
    alarm(0);
    pack_report(&packed, &report, FABRIC_PARTS);
    if (!report.failed && !packed.failed && packed.size <= sizeof copy->rows) {
        memcpy(copy->rows, packed.data, copy->size = packed.size);
        kvs->cost = kvs->readings ? processor_ns() - before : 0; /* the first loads drivers */
        kvs->read = clock_ns();
        kvs->readings++;
        kvs->final = !report.ports.count;
    }
    buffer_free(&packed);
    report_free(&report);
}

/* Waits for the other end to ring. False once it has gone. */
static bool hear_bell(int64_t most_ms)
{
    char rings[64];
    poll(&(struct pollfd){bell, POLLIN, 0}, 1, (int)LESSER(most_ms, INT_MAX));
    ssize_t heard;
    while ((heard = recv(bell, rings, sizeof rings, MSG_DONTWAIT)) > 0)
        ;
    return heard < 0 && errno == EAGAIN;
}

static void ring_bell(void)
{
    send(bell, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* The daemon's sockets would make the job look alive for as long as a driver hangs. */
static void close_all_but_bell(void)
{
    DIR *open_now = opendir("/proc/self/fd");
    if (!open_now)
        _exit(1);
    for (const struct dirent *entry; (entry = readdir(open_now));) {
        int each = (int)strtol(entry->d_name, NULL, 10);
        if (each > STDERR_FILENO && each != bell && each != dirfd(open_now))
            close(each);
    }
    closedir(open_now);
}

static void read_until_alone(const struct host *host)
{
    struct ports ports = {0};
    prctl(PR_SET_NAME, "mpitd-fabric");
    close_all_but_bell();
    do {
        publish(&ports, host->name);
        ring_bell();
    } while (!kvs->final && hear_bell(GREATER(IDLE_INTERVAL, IDLE_THRIFT * kvs->cost) / NS_PER_MS));
    ports_free(&ports);
}

void fabric_start(const struct host *host)
{
    int ends[2];
    void *memory =
        mmap(NULL, sizeof *kvs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    kvs = memory;
    bell = ends[1];
    pid_t go_between = fork(); /* so that a reader that ends early is not left as a zombie */
    if (go_between == 0) {
        if (fork() == 0)
            read_until_alone(host);
        _exit(0);
    }
    if (go_between > 0)
        waitpid(go_between, NULL, 0);
    close(bell);
    bell = ends[0];
}

/* False if the reader has gone. */
static bool freshen(const struct host *host)
{
    bool alive = hear_bell(0), over = host_is_over(host);
    int64_t age = clock_ns() - kvs->read;
    if (!alive || kvs->final || (!over && age < GREATER(FRESH, WATCHED_THRIFT * kvs->cost)))
        return alive;
    if (kvs->readings)
        ring_bell();
    return over || age > OLD ? hear_bell(TIMEOUT_MS) : true;
}

static void copy_latest(struct report *latest)
{
    for (uint64_t seen = 0; seen != kvs->readings;) {
        seen = kvs->readings;
        const struct copy *copy = &kvs->copies[seen % 2];
        report_free(latest);
        unpack_shared(latest, copy->rows, copy->size, sizeof copy->rows);
    }
}

void fabric_report(const struct host *host, struct report *report, unsigned parts)
{
    if (!(parts & FABRIC_PARTS) || !kvs)
        return;
    struct report latest = {0};
    bool crashed = !freshen(host) && !kvs->final;
    copy_latest(&latest);
    struct fabric *fabric = latest.fabrics.rows;
    if (!fabric) {
        fabric = REPORT_ADD(&latest, fabrics);
        fabric->host = host->name;
        fabric->problem = "its RDMA drivers have not answered yet";
    }
    if (crashed)
        fabric->problem = "the process that reads its RDMA ports has died";
    report_merge(report, &latest, parts & FABRIC_PARTS);
    report_free(&latest);
}
