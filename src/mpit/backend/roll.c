#include "mpit/backend/roll.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/paths.h"
#include "core/spawn.h"
#include "mpit/backend/launcher.h"
#include "mpit/backend/muster.h"
#include "net/local.h"

#define DAEMON_WAIT (10 * NS_PER_S)   /* for it to answer, and for announced ranks to leave Init */
#define STRAGGLER_WAIT (NS_PER_S / 2) /* for ranks that had not announced when Init returned */

static int daemon_socket = -1;
static struct roll *roll;
static bool launcher_known;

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
    uint64_t key = launcher_host_key();
    launcher_known = key != 0;
    key = launcher_known ? key : hash_mix((uint64_t)getpid(), (uint64_t)clock_ns());
    snprintf(name, sizeof name, "roll/%016llx", (unsigned long long)key);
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
    self.page->rank = launcher_rank();
    daemon_socket = reach_daemon(err);
    int status = daemon_socket < 0 ? -1 : 0;
    if (status == 0 && local_send_fd(daemon_socket, page_fd) < 0)
        status = daemon_failed(err);
    close(page_fd);
    return status;
}

static bool may_span_hosts(void)
{
    return launcher_ranks_here() < self.size;
}

static void announce_verdict(enum roll_verdict verdict)
{
    if (*roll->warning)
        rank_warn("%.*s", (int)sizeof roll->warning - 1, roll->warning);
    else if (verdict == ROLL_PARTIAL)
        rank_warn("only %d of %d ranks are known to have the shim, so settings cannot be changed; "
                  "mpit-run preloads it into every rank%s",
                  (int)roll->present, self.size,
                  may_span_hosts() && !launcher_has_names()
                      ? ", and this launcher's hosts must share MPIT_HOME or MPIT_ROLL_DIR"
                      : "");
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

static int ascending(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static bool others_are_there(void)
{
    int32_t listed = roll->listed, *ranks = calloc(ROLL_RANKS, sizeof *ranks);
    size_t count = 0;
    for (int32_t i = 0; ranks && i < LESSER(listed, ROLL_RANKS); i++) {
        int32_t rank = roll->ranks[i] - 1;
        if (rank >= 0 && rank < self.size)
            ranks[count++] = rank;
    }
    if (count)
        qsort(ranks, count, sizeof *ranks, ascending);
    bool complete = muster(ranks, count);
    free(ranks);
    return complete;
}

static void speak_for_host(void)
{
    bool complete = roll->present == self.size || (may_span_hosts() && others_are_there());
    uint32_t undecided = ROLL_UNDECIDED, verdict = complete ? ROLL_COMPLETE : ROLL_PARTIAL;
    if (atomic_compare_exchange_strong(&roll->verdict, &undecided, verdict))
        announce_verdict(verdict);
}

enum roll_verdict roll_call(struct mpit_error *err)
{
    if (receive_roll(err) < 0)
        return ROLL_UNDECIDED;

    /* A rank that is counted here waits for the verdict and then obeys it. The verdict is set
     * once, so the ranks cannot differ, whoever stalls meanwhile. */
    int32_t place = roll->listed++, expected = launcher_ranks_here();
    if (place >= 0 && place < ROLL_RANKS)
        roll->ranks[place] = self.rank + 1;
    roll->present++;
    expected = expected ? LESSER(expected, self.size) : self.size;
    for (int64_t start = clock_ns(); roll->verdict == ROLL_UNDECIDED; sleep_ns(NS_PER_MS / 5)) {
        int32_t announced = roll->announced, present = roll->present;
        int64_t patience = announced >= expected ? DAEMON_WAIT : STRAGGLER_WAIT;
        if ((present >= GREATER(announced, expected) || present == self.size ||
             clock_ns() - start > patience) &&
            !atomic_exchange(&roll->has_speaker, true))
            speak_for_host();
    }
    return roll->verdict;
}

bool roll_is_whole_job(void)
{
    return roll->present == self.size;
}

bool roll_is_lowest(void)
{
    for (int32_t i = 0, listed = roll->listed; i < LESSER(listed, ROLL_RANKS); i++) {
        if (roll->ranks[i] - 1 < self.rank)
            return false;
    }
    return true;
}

int roll_ask_for_card(struct wiring *wiring, struct mpit_error *err)
{
    char byte = 0;
    roll_set_wiring(wiring);
    if (send(daemon_socket, &byte, 1, MSG_NOSIGNAL) != 1 ||
        local_wait(daemon_socket, POLLIN, clock_ns() + DAEMON_WAIT) < 0 ||
        recv(daemon_socket, &byte, 1, 0) != 1)
        return FAIL(err, "the mpitd beside rank %d has gone", self.rank);
    wiring->own = roll->wiring.own;
    return *wiring->own.key ? 0 : FAIL(err, "%.*s", (int)sizeof roll->warning - 1, roll->warning);
}

void roll_set_wiring(const struct wiring *wiring)
{
    roll->wiring = *wiring;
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

struct roll *roll_shared(void)
{
    return roll;
}
