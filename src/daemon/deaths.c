#include "daemon/deaths.h"

#include <math.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/capture.h"
#include "daemon/memory-limit.h"
#include "daemon/merge.h"
#include "daemon/process.h"
#include "daemon/tallies.h"
#include "proc/wait-status.h"
#include "util/base.h"
#include "util/ranges.h"

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
/* A kill for memory counts if it was in the last one or two of these. */
#define KILLS_INTERVAL (30 * NS_PER_S)

struct cgroup {
    const char *text;
    struct memory_limit limit;
    int64_t kills[2]; /* at the last two readings, the older first */
};

static int exits = -1; /* an epoll descriptor, which gives events in the order that they came */
static struct {
    int folder, pid_fd;
    struct page_end end;
} launcher = {-1, -1, {0}};

static struct report text;
static struct cgroup *cgroups; /* one for each member; those with no text are the one before */
static int64_t kills_read;

static void watch(int pid_fd)
{
    epoll_ctl(exits, EPOLL_CTL_ADD, pid_fd,
              &(struct epoll_event){.events = EPOLLIN | EPOLLONESHOT, .data.fd = pid_fd});
}

void deaths_watch(const struct member *member)
{
    if (exits < 0 && (exits = epoll_create1(EPOLL_CLOEXEC)) >= 0) {
        launcher.folder = process_launcher_folder(member->proc_fd);
        /* /proc's numbers are ours only if it has the rank under the number that we know. */
        if (launcher.folder >= 0 && process_id(member->proc_fd) == member->pid)
            launcher.pid_fd = (int)syscall(SYS_pidfd_open, process_id(launcher.folder), 0);
        watch(launcher.pid_fd);
    }
    watch(member->pid_fd);
}

static void read_kills(const struct host *host)
{
    for (size_t i = 0; cgroups && i < host->count; i++) {
        int64_t kills = memory_limit_kills(&cgroups[i].limit);
        cgroups[i].kills[0] = kills_read ? cgroups[i].kills[1] : kills;
        cgroups[i].kills[1] = kills;
    }
    kills_read = clock_ns();
}

void deaths_open(const struct host *host)
{
    const char *last = NULL;
    cgroups = calloc(host->count, sizeof *cgroups);
    for (size_t i = 0; cgroups && i < host->count; i++) {
        struct buffer own = {0};
        if (process_read(&own, host->members[i].proc_fd, "cgroup") < 0 && !last)
            buffer_read_file(&own, "/proc/self/cgroup", 1 << 16); /* it came from a rank */
        if (!last || (own.size && !same(last, own.data))) {
            last = cgroups[i].text = report_text(&text, buffer_text(&own));
            cgroups[i].limit = memory_limit_find(&text, last, "");
        }
        buffer_free(&own);
    }
    read_kills(host);
}

static const struct cgroup *cgroup_of(const struct host *host, const struct member *member)
{
    static const struct cgroup none = {.limit.bytes = UNKNOWN};
    const struct cgroup *cgroup = cgroups ? &cgroups[member - host->members] : &none;
    while (cgroups && !cgroup->text)
        cgroup--;
    return cgroup;
}

static void ask_kernel(struct page_end *end, int folder, int pid_fd)
{
    if (!end->has_status)
        end->has_status = wait_status_read(folder, pid_fd, &end->wait_status);
}

/* Each is later than the one before, so that the order can be told from the times. */
static void note_end(struct page_end *end, int folder, int pid_fd)
{
    static double last;
    ask_kernel(end, folder, pid_fd);
    end->gone = last = fmax(clock_wall(), last + 1e-5);
    end->oom_kills = UNKNOWN;
}

static void note_member(const struct host *host, struct member *member)
{
    struct page_end *end = &member->page->end;
    member->gone = true;
    if (end->gone > 0)
        return;
    note_end(end, member->proc_fd, member->pid_fd);
    const struct cgroup *cgroup = cgroup_of(host, member);
    int64_t kills = member_has_failed(member) ? memory_limit_kills(&cgroup->limit) : UNKNOWN;
    if (kills != UNKNOWN && cgroup->kills[0] != UNKNOWN)
        end->oom_kills = kills - cgroup->kills[0];
}

static bool take_events(struct host *host)
{
    struct epoll_event events[64];
    int count = epoll_wait(exits, events, COUNT_OF(events), 0);
    for (int i = 0; i < count; i++) {
        if (events[i].data.fd == launcher.pid_fd)
            note_end(&launcher.end, launcher.folder, launcher.pid_fd);
        FOR_EACH_MEMBER (member, host) {
            if (member->pid_fd == events[i].data.fd)
                note_member(host, member);
        }
    }
    return count == COUNT_OF(events);
}

void deaths_notice(struct host *host)
{
    while (take_events(host))
        ;
    FOR_EACH_MEMBER (member, host) {
        if (member->gone)
            note_member(host, member);
    }
    if (clock_ns() - kills_read > KILLS_INTERVAL)
        read_kills(host);
}

/* The kernel's word is final, since a process may crash after it has called exit(). */
static bool wait_status_of(const struct page_end *end, int *status)
{
    *status = end->has_status ? end->wait_status : W_EXITCODE(end->exit_status & 0xff, 0);
    return end->has_status || end->exited > 0;
}

bool member_has_failed(const struct member *member)
{
    int status;
    return member_state(member) == RANK_DIED ||
           (wait_status_of(&member->page->end, &status) && status);
}

static const char *signal_name(struct report *report, int number)
{
#define NAME(signal) [signal] = #signal
    static const char *const names[] = {
        NAME(SIGHUP),  NAME(SIGINT),  NAME(SIGQUIT), NAME(SIGILL),    NAME(SIGTRAP), NAME(SIGABRT),
        NAME(SIGBUS),  NAME(SIGFPE),  NAME(SIGKILL), NAME(SIGUSR1),   NAME(SIGSEGV), NAME(SIGUSR2),
        NAME(SIGPIPE), NAME(SIGALRM), NAME(SIGTERM), NAME(SIGXCPU),   NAME(SIGXFSZ), NAME(SIGPROF),
        NAME(SIGIO),   NAME(SIGPWR),  NAME(SIGSYS),  NAME(SIGVTALRM),
    };
#undef NAME
    return number < (int)COUNT_OF(names) && names[number]
               ? names[number]
               : report_printf(report, "signal %d", number);
}

static struct death *add_death(struct report *report, const struct host *host,
                               const struct page_end *end)
{
    struct death *death = REPORT_ADD(report, deaths);
    int status;
    death->host = host->name;
    death->time = end->gone > 0 ? end->gone : clock_wall();
    if (wait_status_of(end, &status) && WIFSIGNALED(status)) {
        death->signal = signal_name(report, WTERMSIG(status));
    } else if (wait_status_of(end, &status)) {
        death->exit_status = WEXITSTATUS(status);
        death->time = end->exited > 0 ? fmin(end->exited, death->time) : death->time;
    }
    death->last_time = death->time;
    return death;
}

static void report_member(const struct host *host, const struct member *member,
                          struct report *report)
{
    const struct page *page = member->page;
    const struct thread_state *thread = member_thread(member);
    struct death *death = add_death(report, host, &page->end);
    uint32_t call = page->state == PAGE_STARTING ? CALL_Init : thread ? thread->call : CALL_NONE;
    uintptr_t caller = thread ? thread->caller : 0;
    if (!call && page->waits.outer_call) { /* in a callback of MPI_Finalize */
        call = page->waits.outer_call;
        caller = page->waits.outer_caller;
    }
    death->rank = page->rank >= 0 ? page->rank : UNKNOWN;
    death->ranks = page->rank >= 0 ? report_printf(report, "%d", page->rank) : "?";
    death->finalized = page->state == PAGE_FINISHED;
    death->call = call < CALL_COUNT ? call_types[call].name : NULL;
    if (page->state == PAGE_ABORTING) { /* what the library does next says nothing more */
        death->abort_code = page->end.abort_code;
        death->time = death->last_time = fmin(page->ended, death->time);
        death->signal = NULL;
        death->exit_status = UNKNOWN;
    }
    if (page->end.gone > 0)
        death->oom_kills = page->end.oom_kills;
    death->memory_limit = cgroup_of(host, member)->limit.bytes;
    struct code_address place = member_code_address(member, caller, report);
    death->object = place.object;
    death->build_id = place.build_id;
    death->offset = place.object ? place.offset : UNKNOWN;
}

void deaths_report(struct host *host, struct report *report)
{
    bool launcher_was_first = launcher.end.gone > 0;
    deaths_notice(host);
    FOR_EACH_MEMBER (member, host) {
        struct page_end *end = &member->page->end;
        if (member->gone)
            ask_kernel(end, member->proc_fd, member->pid_fd);
        if (member_has_failed(member))
            report_member(host, member, report);
        launcher_was_first &= !(end->gone > 0 && end->gone < launcher.end.gone);
    }
    if (launcher.end.gone > 0)
        ask_kernel(&launcher.end, launcher.folder, launcher.pid_fd);
    if (launcher_was_first || (launcher.end.has_status && WIFSIGNALED(launcher.end.wait_status)))
        add_death(report, host, &launcher.end);
    deaths_merge(report);
}

static int by_manner(const void *one, const void *other)
{
    const struct death *a = one, *b = other;
    const int64_t figures[][2] = {
        {!a->ranks, !b->ranks},         {a->offset, b->offset},
        {a->abort_code, b->abort_code}, {a->exit_status, b->exit_status},
        {a->finalized, b->finalized},   {a->oom_kills > 0, b->oom_kills > 0}};
    const char *texts[][2] = {{a->signal, b->signal}, {a->call, b->call}, {a->object, b->object}};
    int order = 0;
    for (size_t i = 0; !order && i < COUNT_OF(figures); i++)
        order = ORDER_OF(figures[i][0], figures[i][1]);
    for (size_t i = 0; !order && i < COUNT_OF(texts); i++)
        order = strcmp(text_or(texts[i][0], ""), text_or(texts[i][1], ""));
    return order;
}

static void fold_deaths(struct report *report, void *rows, size_t count)
{
    struct death *each = rows, first = *each;
    struct buffer ranks = {0};
    double last_time = first.last_time;
    for (size_t i = 0; i < count; i++) {
        first = each[i].time < first.time ? each[i] : first;
        last_time = fmax(last_time, each[i].last_time);
        ranges_add(&ranks, each[i].ranks);
    }
    *each = first;
    each->last_time = last_time;
    each->ranks = text_or(merge_ranges(report, &ranks), first.ranks);
}

static int by_time(const void *a, const void *b)
{
    return ORDER_OF(((const struct death *)a)->time, ((const struct death *)b)->time);
}

void deaths_merge(struct report *report)
{
    report->deaths.count = merge_fold(report, report->deaths.rows, report->deaths.count,
                                      sizeof(struct death), by_manner, fold_deaths);
    if (report->deaths.count)
        qsort(report->deaths.rows, report->deaths.count, sizeof(struct death), by_time);
}

void deaths_cause(const struct host *host, int signal)
{
    FOR_EACH_MEMBER (member, host) {
        if (member->pid_fd >= 0)
            syscall(SYS_pidfd_send_signal, member->pid_fd, signal, NULL, 0);
        else if (member->pid > 0 && process_exists(member->proc_fd))
            kill(member->pid, signal);
    }
}
