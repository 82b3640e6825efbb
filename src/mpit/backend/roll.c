#include "mpit/backend/roll.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/paths.h"
#include "core/spawn.h"
#include "net/local.h"

#define DAEMON_WAIT (10 * NS_PER_S)   /* for it to answer, and for announced ranks to leave Init */
#define STRAGGLER_WAIT (NS_PER_S / 2) /* for ranks that had not announced when Init returned */
#define LOG_WAIT (5 * NS_PER_S)
#define SILENCE (2 * NS_PER_S) /* after which the daemon is taken for dead */

static int daemon_socket = -1;
static struct roll *roll;
static bool launcher_known, last_to_finish;

/* What the ranks of one job on one host have in common, and no others, before MPI can be asked. */
static uint64_t job_key(void)
{
    static const char *const names[] = {"PMIX_NAMESPACE", "PMIX_SERVER_URI2", "PMIX_SERVER_TMPDIR",
                                        "PMI_PORT",       "PMI_JOBID",        "PALS_APID"};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value)
            key = hash_text(key, value);
    }
    const char *pmi_fd = getenv("PMI_FD");
    pid_t proxy = pmi_fd ? local_peer((int)strtol(pmi_fd, NULL, 10)) : -1;
    if (proxy > 0)
        key = hash_mix(key, (uint64_t)proxy);
    launcher_known = key != 0;
    return launcher_known ? key : hash_mix((uint64_t)getpid(), (uint64_t)clock_ns());
}

static int start_daemon(int listener, struct mpit_error *err)
{
    char path[PATH_MAX];
    if (path_in_tree(path, "bin/mpitd", err) < 0)
        return -1;
    if (spawn_detached((char *[]){path, "--serve", NULL}, listener) < 0)
        return FAIL(err, "cannot start %s: %s", path, strerror(errno));
    return 0;
}

static int daemon_failed(struct mpit_error *err)
{
    char path[PATH_MAX];
    return path_in_tree(path, "bin/mpitd", err) < 0 ? -1 : spawn_explain_silence(path, err);
}

/* Whoever binds the name first starts the daemon, which inherits the socket. */
static int reach_daemon(struct mpit_error *err)
{
    char name[32];
    snprintf(name, sizeof name, "roll/%016llx", (unsigned long long)job_key());
    for (int turn = 0; turn < 200; turn++) {
        int fd = local_connect(name);
        if (fd >= 0)
            return fd;
        if (errno != ECONNREFUSED && errno != EAGAIN)
            break;
        int listener = local_listen(name);
        if (listener < 0) {
            sleep_ns(NS_PER_MS); /* another rank is between bind() and listen() */
            continue;
        }
        int started = start_daemon(listener, err);
        fd = started == 0 ? local_connect(name) : -1;
        close(listener);
        if (started < 0 || fd >= 0)
            return fd;
    }
    return FAIL(err, "cannot reach mpitd: %s",
                errno == EACCES ? "another user holds its socket" : strerror(errno));
}

int roll_announce(struct mpit_error *err)
{
    int page_fd;
    self.page = page_create(&page_fd);
    if (!self.page)
        return FAIL(err, "cannot make shared memory: %s", strerror(errno));
    daemon_socket = reach_daemon(err);
    int status = daemon_socket < 0 ? -1 : 0;
    if (status == 0 && local_send_fd(daemon_socket, page_fd) < 0)
        status = daemon_failed(err);
    close(page_fd);
    return status;
}

static void announce_verdict(enum roll_verdict verdict)
{
    if (*roll->warning)
        rank_warn("%.*s", (int)sizeof roll->warning - 1, roll->warning);
    else if (verdict == ROLL_PARTIAL)
        rank_warn("only %d of %d ranks are on this host and have the shim, so settings cannot be "
                  "changed; mpit-run preloads it into every rank",
                  (int)roll->present, self.size);
}

static int receive_roll(struct mpit_error *err)
{
    if (!launcher_known && self.size > 1)
        return FAIL(err, "this launcher gives its ranks no PMI or PMIx job name");
    int fd = local_receive_fd(daemon_socket, clock_ns() + DAEMON_WAIT);
    if (fd >= 0) {
        roll = roll_map(fd);
        close(fd);
    }
    return roll ? 0 : daemon_failed(err);
}

enum roll_verdict roll_call(struct mpit_error *err)
{
    if (receive_roll(err) < 0)
        return ROLL_UNDECIDED;

    /* A rank that is counted here waits for the verdict and then obeys it. The verdict is set
     * once, so the ranks cannot differ, whoever dies or stalls meanwhile. */
    roll->present++;
    for (int64_t start = clock_ns(); roll->verdict == ROLL_UNDECIDED; sleep_ns(NS_PER_MS / 5)) {
        bool complete = roll->present == self.size;
        int64_t patience = roll->announced >= self.size ? DAEMON_WAIT : STRAGGLER_WAIT;
        uint32_t undecided = ROLL_UNDECIDED, verdict = complete ? ROLL_COMPLETE : ROLL_PARTIAL;
        if ((complete || clock_ns() - start > patience) &&
            atomic_compare_exchange_strong(&roll->verdict, &undecided, verdict))
            announce_verdict(verdict);
    }
    return roll->verdict;
}

/* The verdict comes before the count, so that no rank can ever find the roll complete. */
int roll_sign_for_sessions(struct mpit_error *err)
{
    uint32_t undecided = ROLL_UNDECIDED;
    if (receive_roll(err) < 0)
        return -1;
    if (atomic_compare_exchange_strong(&roll->verdict, &undecided, ROLL_SESSIONS))
        announce_verdict(ROLL_SESSIONS);
    roll->present++;
    return 0;
}

bool roll_has_everyone(void)
{
    return roll->announced >= self.size;
}

void roll_await_stragglers(void)
{
    for (int64_t start = clock_ns();
         daemon_socket >= 0 && !roll_has_everyone() && clock_ns() - start < STRAGGLER_WAIT;)
        sleep_ns(NS_PER_MS);
}

void roll_hang_up(void)
{
    if (daemon_socket < 0)
        return;
    shutdown(daemon_socket, SHUT_RDWR); /* a child that MPI_Init forked may hold a copy */
    close(daemon_socket);
    daemon_socket = -1;
}

void roll_finish(void)
{
    self.page->state = RANK_FINISHED;
    last_to_finish = ++roll->finished == roll->present;
}

void roll_await_log(void)
{
    for (int64_t start = clock_ns(), now = start;
         last_to_finish && !roll->logged && now - start < LOG_WAIT &&
         now - roll->heartbeat < SILENCE;
         now = clock_ns())
        sleep_ns(NS_PER_MS / 2);
}
