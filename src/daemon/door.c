#include "daemon/door.h"

#include "core/base.h"
#include "core/text.h"

#define LOOK_INTERVAL NS_PER_S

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
    text_copy(contact->trouble, sizeof contact->trouble, host->trouble.text);
}

void door_open(struct door *door, struct tree *tree)
{
    *door = (struct door){.tree = tree};
    text_copy(door->contact.host, sizeof door->contact.host, tree->host->name);
    if (tree->host->wiring.nodes)
        start_listening(door);
    contact_write(tree->host->id, &door->contact, NULL);
    door->next_look = clock_ns() + LOOK_INTERVAL;
}

void door_tend(struct door *door)
{
    const char *id = door->tree->host->id;
    int64_t now = clock_ns();
    if (now < door->next_look)
        return;
    door->next_look = now + LOOK_INTERVAL;
    bool listening = door->contact.card.port, renewing = now >= door->next_renewal;
    if (renewing) {
        contact_renew(id);
        door->next_renewal = now + (int64_t)(CONTACT_RENEWAL * 1e9);
    }
    struct contact found;
    if ((listening && !renewing) || (contact_read(id, &found) && !found.knocked))
        return;
    if (found.knocked && !listening && !door->tree->host->wiring.nodes)
        start_listening(door);
    contact_write(id, &door->contact, NULL);
}

void door_close(struct door *door)
{
    contact_remove(door->tree->host->id);
}
