#include "client/ask.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/home.h"
#include "client/remote.h"
#include "client/status.h"
#include "model/pack.h"
#include "net/control.h"
#include "net/local.h"
#include "util/base.h"
#include "util/paths.h"
#include "util/peer.h"

/* Beyond a change's own timeout: the daemon's wait for confirmations, and its writing the log. */
#define CHANGE_GRACE 5.0
#define STATUS_INTERVAL (NS_PER_S / 10)

static int connect_to(const char *id)
{
    char name[64], home[PATH_MAX] = "";
    path_in_home_as_given(home, NULL);
    control_name(name, home, id);
    int socket = local_connect(name);
    if (socket >= 0 || errno == EAGAIN)
        return socket;
    if (!home_answers(home)) {
        errno = ETIMEDOUT;
        return -1;
    }
    control_name(name, home, id);
    return local_connect(name);
}

/* EAGAIN means that its queue is full, as it is in the end when it has been stopped. */
bool daemon_is_there(const char *id)
{
    int socket = connect_to(id);
    if (socket < 0)
        return errno == EAGAIN || (errno != ETIMEDOUT && remote_is_there(id));
    close(socket);
    return true;
}

bool daemon_shares_pids(const char *id)
{
    int socket = connect_to(id);
    if (socket < 0)
        return false;
    char path[64];
    struct stat theirs, ours;
    snprintf(path, sizeof path, "/proc/%d/ns/pid", (int)peer_credentials(socket).pid);
    close(socket);
    return stat(path, &theirs) == 0 && stat("/proc/self/ns/pid", &ours) == 0 &&
           theirs.st_ino == ours.st_ino;
}

struct pending_answer {
    const char *id;
    int socket;
    int64_t deadline;
    int64_t unknown_deadline; /* for a daemon whose status is not known */
};

static bool wait_while_alive(struct pending_answer *wait, short events)
{
    for (int64_t now = clock_ns(); now < wait->deadline; now = clock_ns()) {
        if (local_wait(wait->socket, events, LESSER(now + STATUS_INTERVAL, wait->deadline)) == 0)
            return true;
        enum daemon_status status = status_of_daemon(wait->id);
        if (status == DAEMON_SILENT)
            return false;
        if (status != DAEMON_UNKNOWN) {
            wait->unknown_deadline = GREATER(wait->unknown_deadline, now + SILENCE_TIMEOUT);
        } else if (clock_ns() >= wait->unknown_deadline) {
            status_note_silence(wait->id);
            return false;
        }
    }
    return false;
}

static enum asked exchange(struct pending_answer *wait, const struct request *request,
                           struct report *reply)
{
    int sent, got = -1;
    struct transfer out = {0}, in = {0};
    pack_request(transfer_begin(&out), request);
    do
        sent = transfer_send(&out, wait->socket);
    while (!sent && wait_while_alive(wait, POLLOUT));
    while (sent > 0 && !(got = transfer_receive(&in, wait->socket, REPLY_LIMIT)) &&
           wait_while_alive(wait, POLLIN))
        ;
    bool answered = got > 0 && unpack_report(reply, in.message, in.size, NULL) == 0;
    buffer_free(&out.bytes);
    buffer_free(&in.bytes);
    return answered ? ASK_ANSWERED : sent > 0 ? ASK_UNANSWERED : ASK_NOT_DELIVERED;
}

/* A change may wait for a job that is still in MPI_Init, since the user gave it a timeout. */
static enum asked ask_here(struct pending_answer wait, const struct request *request,
                           struct report *reply, struct mpit_error *err)
{
    bool only_reads = request_only_reads(request);
    enum daemon_status status = status_of_daemon(wait.id);
    enum asked asked = ASK_NOT_DELIVERED;
    wait.unknown_deadline = only_reads ? clock_ns() + SILENCE_TIMEOUT : wait.deadline;
    if (status != DAEMON_SILENT &&
        (status != DAEMON_UNKNOWN || !only_reads || status_may_wait_for(wait.id)))
        asked = exchange(&wait, request, reply);
    error_set(err, "the mpitd of job %s does not answer%s", wait.id,
              status == DAEMON_UNKNOWN ? " (the job may still be in MPI_Init)" : "");
    close(wait.socket);
    return asked;
}

enum asked daemon_ask(const char *id, const struct request *request, struct report *reply,
                      double seconds, struct mpit_error *err)
{

    int64_t timeout = (int64_t)(seconds * 1e9);
    int socket = connect_to(id), cause = errno;
    enum asked asked = ASK_NOT_DELIVERED;
    error_set(err, "job %s is not running, or its mpitd has gone", id);
    if (socket >= 0)
        asked = ask_here((struct pending_answer){id, socket, clock_ns() + timeout, 0}, request,
                         reply, err);
    else if (cause == EAGAIN)
        error_set(err, "the mpitd of job %s does not answer", id);
    else if (cause == ETIMEDOUT)
        error_set(err, "job %s is not running on this host, and MPIT_HOME does not answer", id);
    else
        asked = remote_ask(id, request, reply, timeout, err);
    if (asked == ASK_ANSWERED && reply->jobs.count == 1)
        return asked;
    report_free(reply);
    return asked == ASK_ANSWERED ? ASK_UNANSWERED : asked;
}

const struct change *daemon_change(const char *id, const struct request *request,
                                   struct report *reply)
{
    struct mpit_error err;
    enum asked asked = daemon_ask(id, request, reply, request->timeout + CHANGE_GRACE, &err);
    if (asked == ASK_ANSWERED && reply->changes.count == 1 && reply->changes.rows[0].outcome)
        return reply->changes.rows;
    report_free(reply);
    struct change *change = REPORT_ADD(reply, changes);
    change->outcome = asked == ASK_NOT_DELIVERED ? OUTCOME_REFUSED : OUTCOME_UNKNOWN;
    change->reason = asked == ASK_NOT_DELIVERED
                         ? report_text(reply, err.text)
                         : report_printf(reply, "the mpitd of job %s did not answer", id);
    return change;
}

bool dry_run_passed(const struct report *reply)
{
    return reply->jobs.count && reply->changes.rows->outcome == OUTCOME_UNKNOWN;
}
