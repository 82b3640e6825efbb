#include "daemon/remote-listener.h"

#include "net/control.h"
#include "net/local.h"
#include "util/base.h"
#include "util/text.h"

#define LOOK_INTERVAL (2 * NS_PER_S / 5) /* well within the time that a command waits */
#define FIRST_LOOK_PATIENCE (NS_PER_S / 10)

struct look {
    const char *id;
    struct contact contact;
    bool outdated, renewing, resolving;
    bool knocked;
    char real_home[PATH_MAX];
};

static void start_listening(struct door *door)
{
    struct tree *tree = door->tree;
    struct host *host = tree->host;
    struct contact *contact = &door->contact;
    if (!host->wiring.nodes)
        host_join_network(host);
    const struct overlay_ops *ops = *host->wiring.own.key ? overlay_load(&host->trouble) : NULL;
    if (ops && ops->make_keys(&contact->keys) &&
        tree_connect(tree, contact->keys.public_key, &host->trouble) == 0)
        contact->card = host->wiring.own;
    text_shorten(contact->trouble, sizeof contact->trouble, host->trouble.text);
}

/* A knock stays in the file until the worker has acted on it. */
static void look_at_file(void *data)
{
    struct look *look = data;
    struct contact found = {0};
    bool is_good = !look->outdated && contact_read(look->id, &found);
    look->knocked = found.knocked;
    if (!is_good)
        contact_write(look->id, &look->contact, NULL);
    else if (look->renewing)
        contact_renew(look->id);
    if (look->resolving)
        path_in_home(look->real_home, NULL, NULL);
}

static void remove_file(void *data)
{
    contact_remove(((struct look *)data)->id);
}

static void start_look(struct door *door, int64_t now)
{
    struct look look = {.id = door->tree->host->id,
                        .contact = door->contact,
                        .outdated = door->outdated,
                        .renewing = now >= door->next_renewal,
                        .resolving = !door->resolved};
    door->next_look = now + LOOK_INTERVAL;
    if (door->contact.card.port && !look.outdated && !look.renewing)
        return;
    if (look.renewing)
        door->next_renewal = now + (int64_t)(CONTACT_RENEWAL * 1e9);
    door->task = task_start(look_at_file, &look, sizeof look);
    door->outdated &= !door->task;
}

static void finish_look(struct door *door, int64_t deadline)
{
    const struct host *host = door->tree->host;
    struct look look;
    if (!task_finish(&door->task, &look, deadline) || door->closing)
        return;
    if (look.resolving) {
        char name[64];
        control_name(name, look.real_home, host->id);
        door->listener = local_listen(name); /* which fails if it is the first name */
        door->resolved = true;
    }
    if (!look.knocked)
        return;
    if (!door->contact.card.port && !host->wiring.nodes)
        start_listening(door);
    door->outdated = true;
}

void door_open(struct door *door, struct tree *tree)
{
    *door = (struct door){.tree = tree, .outdated = true, .listener = -1};
    text_copy_or_empty(door->contact.host, sizeof door->contact.host, tree->host->name);
    if (tree->host->wiring.nodes)
        start_listening(door);
    start_look(door, clock_ns());
    finish_look(door, clock_ns() + FIRST_LOOK_PATIENCE);
}

void door_tend(struct door *door)
{
    int64_t now = clock_ns();
    finish_look(door, 0);
    if (!door->task && (now >= door->next_look || door->outdated))
        start_look(door, now);
}

bool door_close(struct door *door, int64_t deadline)
{
    door->closing = true;
    finish_look(door, deadline);
    if (!door->task && !door->removed) {
        struct look look = {.id = door->tree->host->id};
        door->removed = true;
        door->task = task_start(remove_file, &look, sizeof look);
        finish_look(door, deadline);
    }
    return !door->task;
}
