#include "daemon/remote-listener.h"

#include "daemon/wake.h"
#include "net/control.h"
#include "net/local.h"
#include "util/base.h"
#include "util/text.h"

#define FIRST_LOOK_TIMEOUT (NS_PER_S / 10)

struct look {
    const char *id;
    struct contact contact;
    bool outdated, renewing, resolving;
    bool port_wanted;
    char real_home[PATH_MAX];
};

static void start_listening(struct remote_listener *remote)
{
    struct tree *tree = remote->tree;
    struct host *host = tree->host;
    struct contact *contact = &remote->contact;
    if (!host->tree_place.nodes)
        host_join_network(host);
    const struct overlay_ops *ops = *host->tree_place.own.key ? overlay_load(&host->problem) : NULL;
    if (ops && ops->make_keys(&contact->keys) &&
        tree_connect(tree, contact->keys.public_key, &host->problem) == 0)
        contact->endpoint = host->tree_place.own;
    text_shorten(contact->problem, sizeof contact->problem, host->problem.text);
}

/* A request for a port stays in the file until the worker has acted on it. */
static void look_at_file(void *data)
{
    struct look *look = data;
    struct contact found = {0};
    bool is_good = !look->outdated && contact_read(look->id, &found);
    look->port_wanted = found.port_wanted;
    if (!is_good)
        contact_write(look->id, &look->contact, NULL);
    else if (look->renewing)
        contact_renew(look->id);
    if (look->resolving)
        path_in_home(look->real_home, NULL, NULL);
    if (look->port_wanted)
        wake_worker();
}

static void remove_file(void *data)
{
    contact_remove(((struct look *)data)->id);
}

static void start_look(struct remote_listener *remote, int64_t now)
{
    struct look look = {.id = remote->tree->host->id,
                        .contact = remote->contact,
                        .outdated = remote->outdated,
                        .renewing = now >= remote->next_renewal,
                        .resolving = !remote->resolved};
    remote->next_look = now + LOOK_INTERVAL / 2; /* which is at the next look at the ranks */
    if (remote->contact.endpoint.port && !look.outdated && !look.renewing)
        return;
    if (look.renewing)
        remote->next_renewal = now + (int64_t)(CONTACT_RENEWAL * 1e9);
    remote->task = task_start(look_at_file, &look, sizeof look);
    remote->outdated &= !remote->task;
}

static void finish_look(struct remote_listener *remote, int64_t deadline)
{
    const struct host *host = remote->tree->host;
    struct look look;
    if (!task_finish(&remote->task, &look, deadline) || remote->closing)
        return;
    if (look.resolving) {
        char name[64];
        control_name(name, look.real_home, host->id);
        remote->listener = local_listen(name); /* which fails if it is the first name */
        remote->resolved = true;
    }
    if (!look.port_wanted)
        return;
    if (!remote->contact.endpoint.port && !host->tree_place.nodes)
        start_listening(remote);
    remote->outdated = true;
}

void remote_listener_open(struct remote_listener *remote, struct tree *tree)
{
    *remote = (struct remote_listener){.tree = tree, .outdated = true, .listener = -1};
    text_copy_or_empty(remote->contact.host, sizeof remote->contact.host, tree->host->name);
    if (tree->host->tree_place.nodes)
        start_listening(remote);
    start_look(remote, clock_ns());
    finish_look(remote, clock_ns() + FIRST_LOOK_TIMEOUT);
}

void remote_listener_update(struct remote_listener *remote)
{
    int64_t now = clock_ns();
    finish_look(remote, 0);
    if (!remote->task && (now >= remote->next_look || remote->outdated))
        start_look(remote, now);
}

bool remote_listener_close(struct remote_listener *remote, int64_t deadline)
{
    remote->closing = true;
    finish_look(remote, deadline);
    if (!remote->task && !remote->removed) {
        struct look look = {.id = remote->tree->host->id};
        remote->removed = true;
        remote->task = task_start(remove_file, &look, sizeof look);
        finish_look(remote, deadline);
    }
    return !remote->task;
}
