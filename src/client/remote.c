#include "client/remote.h"

#include <unistd.h>

#include "client/status.h"
#include "model/pack.h"
#include "net/contact.h"
#include "net/control.h"
#include "net/handshake.h"
#include "util/base.h"

#define REACH_TIMEOUT (9 * NS_PER_S / 10)

/* A head on this very host would have answered on its local socket, so it has been killed. */
static bool find(const char *id, struct contact *contact)
{
    char here[256] = "";
    gethostname(here, sizeof here - 1);
    if (!contact_read(id, contact))
        return false;
    if (same(contact->host, here))
        contact_discard(id);
    return !same(contact->host, here);
}

bool remote_is_there(const char *id)
{
    struct contact contact;
    return find(id, &contact);
}

static int have_it_listen(const char *id, struct contact *contact, struct mpit_error *err)
{
    if (!contact->endpoint.port)
        contact_ask_for_port(id);
    for (int64_t start = clock_ns(); !contact->endpoint.port; sleep_ns(20 * NS_PER_MS)) {
        if (!find(id, contact))
            return -1;
        if (*contact->problem && !contact->port_wanted)
            return FAIL(err, "%s; run this command there", contact->problem);
        if (clock_ns() - start > LOOK_INTERVAL + REACH_TIMEOUT / 2) {
            status_note_silence(id);
            return FAIL(err, "the mpitd of job %s on %s does not answer", id, contact->host);
        }
    }
    return 0;
}

struct talk {
    const struct overlay_ops *ops;
    struct overlay *overlay;
};

/* Says that we are still there until an echo comes, or if `past_echoes`, any other message.
 * A large reply holds up the echoes behind it, so they may pause for longer than REACH_TIMEOUT. */
static bool await(const struct talk *talk, bool past_echoes, struct buffer *bytes, int64_t deadline)
{
    for (int64_t now = clock_ns(), next_word = now, heard = now;
         now < deadline && now - heard < STILL_THERE_LIFETIME; now = clock_ns()) {
        if (now >= next_word) {
            talk->ops->send(talk->overlay, NULL, "", 0);
            next_word = now + STILL_THERE_INTERVAL;
        }
        for (struct message message; talk->ops->receive(talk->overlay, &message);) {
            heard = clock_ns();
            *bytes = message.bytes;
            if (past_echoes != (bytes->size == sizeof(int64_t)))
                return true;
            buffer_free(bytes);
        }
        struct pollfd room[OVERLAY_DESCRIPTORS];
        overlay_wait(talk->overlay, room, 0,
                     LESSER(LESSER(next_word, deadline), heard + STILL_THERE_LIFETIME));
    }
    return false;
}

enum asked remote_ask(const char *id, const struct request *request, struct report *reply,
                      int64_t timeout, struct mpit_error *err)
{
    struct contact contact;
    struct mpit_error why = {"ZeroMQ would not start"};
    if (!find(id, &contact))
        return ASK_NOT_DELIVERED;
    if (request_only_reads(request) && !status_may_wait_for(id)) {
        error_set(err, "the mpitd of job %s on %s was not asked, after a wait for another one", id,
                  contact.host);
        return ASK_NOT_DELIVERED;
    }
    struct talk talk = {overlay_load(&why), NULL};
    if (talk.ops && have_it_listen(id, &contact, err) < 0)
        return ASK_NOT_DELIVERED;
    if (!talk.ops || !(talk.overlay = talk.ops->open(&contact.keys))) {
        error_set(err, "job %s runs on %s, which cannot be reached from here: %s", id, contact.host,
                  why.text);
        return ASK_NOT_DELIVERED;
    }
    struct buffer packed = {0}, answer = {0};
    enum asked asked = ASK_NOT_DELIVERED;
    endpoint_drop_own_addresses(&contact.endpoint);
    talk.ops->dial(talk.overlay, &contact.endpoint);
    if (await(&talk, false, &packed, clock_ns() + REACH_TIMEOUT)) {
        error_set(err, "the mpitd of job %s on %s does not answer", id, contact.host);
        pack_request(&packed, request);
        if (!packed.failed)
            talk.ops->send(talk.overlay, NULL, packed.data, packed.size);
        asked = await(&talk, true, &answer, clock_ns() + timeout) &&
                        unpack_report(reply, answer.data, answer.size, NULL) == 0
                    ? ASK_ANSWERED
                    : ASK_UNANSWERED;
    } else {
        error_set(err,
                  "the mpitd of job %s does not answer on port %u of %s; behind a firewall, start "
                  "jobs with MPIT_INTERFACE and MPIT_PORTS",
                  id, contact.endpoint.port, contact.host);
    }
    if (asked != ASK_ANSWERED)
        status_note_silence(id);
    talk.ops->close(talk.overlay);
    buffer_free(&packed);
    buffer_free(&answer);
    return asked;
}
