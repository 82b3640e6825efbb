#include "client/ask.h"

#include <poll.h>
#include <unistd.h>

#include "client/afar.h"
#include "core/base.h"
#include "net/control.h"
#include "net/local.h"

/* Beyond a change's own timeout: the daemon's wait for confirmations, and its writing the log. */
#define CHANGE_GRACE 5.0

static int knock(const char *id)
{
    char name[64];
    control_name(name, id);
    return local_connect(name);
}

bool daemon_is_there(const char *id)
{
    int socket = knock(id);
    if (socket >= 0)
        close(socket);
    return socket >= 0 || afar_is_there(id);
}

static enum asked ask_here(int socket, const struct report *question, struct report *reply,
                           int64_t deadline)
{
    int sent, got = -1;
    struct transfer out = {0}, in = {0};
    transfer_load(&out, question, PART_ALL | PART_NONE);
    do
        sent = transfer_send(&out, socket);
    while (!sent && local_wait(socket, POLLOUT, deadline) == 0);
    while (sent > 0 && !(got = transfer_receive(&in, socket, REPLY_LIMIT, reply)) &&
           local_wait(socket, POLLIN, deadline) == 0)
        ;
    close(socket);
    buffer_free(&out.bytes);
    buffer_free(&in.bytes);
    return got > 0 ? ASK_ANSWERED : sent > 0 ? ASK_UNANSWERED : ASK_NOT_DELIVERED;
}

enum asked daemon_ask(const char *id, const struct report *question, struct report *reply,
                      double seconds, struct mpit_error *err)
{
    int64_t patience = (int64_t)(seconds * 1e9);
    int socket = knock(id);
    error_set(err, "job %s is not running, or its mpitd has gone", id);
    enum asked asked = socket < 0 ? afar_ask(id, question, reply, patience, err)
                                  : ask_here(socket, question, reply, clock_ns() + patience);
    if (asked == ASK_ANSWERED && reply->jobs.count == 1)
        return asked;
    report_free(reply);
    return asked == ASK_ANSWERED ? ASK_UNANSWERED : asked;
}

void daemon_change(const char *id, const struct report *question, struct report *reply)
{
    struct mpit_error err;
    enum asked asked =
        daemon_ask(id, question, reply, question->requests.rows[0].timeout + CHANGE_GRACE, &err);
    if (asked == ASK_ANSWERED && reply->changes.count == 1 && reply->changes.rows[0].outcome)
        return;
    report_free(reply);
    struct change *change = REPORT_ADD(reply, changes);
    change->outcome = asked == ASK_NOT_DELIVERED ? "refused" : "unknown";
    change->reason = asked == ASK_NOT_DELIVERED
                         ? report_text(reply, err.text)
                         : report_printf(reply, "the mpitd of job %s did not answer", id);
}
