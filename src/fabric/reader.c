#include "fabric/reader.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fabric/ports.h"
#include "model/pack.h"
#include "util/base.h"
#include "util/spawn.h"

#define IDLE_INTERVAL (10 * NS_PER_S)
#define FRESH (NS_PER_S / 2)
#define OLD (3 * NS_PER_S)

enum {
    TIMEOUT_MS = 20,
    LONGEST_READING_S = 300, /* so that a reader that hangs does not outlast the job for ever */
    /* The least time between readings, as a multiple of the processor time that one takes. */
    IDLE_SPACING = 2000,
    WATCHED_SPACING = 200,
};

/* The reader fills the copy that is not the latest, and then counts it. */
static struct shared {
    _Atomic uint64_t readings;
    _Atomic int64_t read, cost;
    _Atomic bool final; /* there are no ports, so there will be no other reading */
    struct copy {
        size_t size;
        char rows[2 << 20];
    } copies[2];
} * shared;

/* A byte asks for a reading, and one comes back when it is done. */
static int channel = -1;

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
    struct copy *copy = &shared->copies[(shared->readings + 1) % 2];
    int64_t before = processor_ns();
    alarm(LONGEST_READING_S);
    ports_read(ports, host, &report);
    alarm(0);
    pack_report(&packed, &report, FABRIC_PARTS);
    if (!report.failed && !packed.failed && packed.size <= sizeof copy->rows) {
        memcpy(copy->rows, packed.data, copy->size = packed.size);
        shared->cost = shared->readings ? processor_ns() - before : 0; /* the first loads drivers */
        shared->read = clock_ns();
        shared->readings++;
        shared->final = !report.ports.count;
    }
    buffer_free(&packed);
    report_free(&report);
}

/* Waits for the other end to send one. False once it has gone. */
static bool await_byte(int64_t most_ms)
{
    char bytes[64];
    poll(&(struct pollfd){channel, POLLIN, 0}, 1, (int)LESSER(most_ms, INT_MAX));
    ssize_t heard;
    while ((heard = recv(channel, bytes, sizeof bytes, MSG_DONTWAIT)) > 0)
        ;
    return heard < 0 && errno == EAGAIN;
}

static void send_byte(void)
{
    send(channel, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* The daemon's sockets would make the job look alive for as long as a driver hangs. */
static void close_all_but_channel(void)
{
    DIR *open_now = opendir("/proc/self/fd");
    if (!open_now)
        _exit(1);
    for (const struct dirent *entry; (entry = readdir(open_now));) {
        int each = (int)strtol(entry->d_name, NULL, 10);
        if (each > STDERR_FILENO && each != channel && each != dirfd(open_now))
            close(each);
    }
    closedir(open_now);
}

static int read_until_alone(void *host)
{
    struct ports ports = {0};
    prctl(PR_SET_NAME, "mpitd-fabric");
    close_all_but_channel();
    do {
        publish(&ports, host);
        send_byte();
    } while (!shared->final &&
             await_byte(GREATER(IDLE_INTERVAL, IDLE_SPACING * shared->cost) / NS_PER_MS));
    ports_free(&ports);
    return 0;
}

void fabric_start(const char *host)
{
    int ends[2];
    void *memory =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    shared = memory;
    channel = ends[1];
    /* Detached, so that a reader that ends early is not left as a zombie. */
    spawn_start(
        &(struct child){.function = read_until_alone, .context = (void *)host, .detached = true},
        NULL);
    close(channel);
    channel = ends[0];
}

/* False if the reader has gone. */
static bool freshen(bool job_is_over)
{
    bool alive = await_byte(0);
    int64_t age = clock_ns() - shared->read;
    if (!alive || shared->final ||
        (!job_is_over && age < GREATER(FRESH, WATCHED_SPACING * shared->cost)))
        return alive;
    if (shared->readings)
        send_byte();
    return job_is_over || age > OLD ? await_byte(TIMEOUT_MS) : true;
}

static void copy_latest(struct report *latest)
{
    for (uint64_t seen = 0; seen != shared->readings;) {
        seen = shared->readings;
        const struct copy *copy = &shared->copies[seen % 2];
        report_free(latest);
        unpack_shared(latest, copy->rows, copy->size, sizeof copy->rows);
    }
}

void fabric_report(const char *host, bool job_is_over, struct report *report, unsigned parts)
{
    if (!(parts & FABRIC_PARTS) || !shared)
        return;
    struct report latest = {0};
    bool crashed = !freshen(job_is_over) && !shared->final;
    copy_latest(&latest);
    struct fabric *fabric = latest.fabrics.rows;
    if (!fabric) {
        fabric = REPORT_ADD(&latest, fabrics);
        fabric->host = host;
        fabric->problem = "its RDMA drivers have not answered yet";
    }
    if (crashed)
        fabric->problem = "the process that reads its RDMA ports has died";
    report_merge(report, &latest, parts & FABRIC_PARTS);
    report_free(&latest);
}
