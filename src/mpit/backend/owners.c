#include "mpit/backend/owners.h"

#include <pthread.h>

#include "model/owners.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The caller holds the lock. */
static size_t ask(MPI_Comm comm, struct mpit_setting answers[COLLECTIVE_COUNT])
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a pointer or an integer */
    const void *handle = (const void *)(uintptr_t)comm;
    return self.plugin.ops->owners ? self.plugin.ops->owners(handle, answers, COLLECTIVE_COUNT) : 0;
}

const char *owner_of(MPI_Comm comm, enum collective collective)
{
    struct mpit_setting answers[COLLECTIVE_COUNT];
    pthread_mutex_lock(&lock);
    size_t count = ask(comm, answers);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < count; i++) {
        if (same(answers[i].name, collective_name(collective)))
            return answers[i].value;
    }
    return NULL;
}

static bool write_text(uint8_t place, const struct mpit_setting *answers, size_t count)
{
    const char *owners[COLLECTIVE_COUNT + 1] = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        owners[collective_named(answers[i].name)] = answers[i].value;
    owners_text(&text, owners);
    bool fits = !text.failed && text_copy(self.page->owners[place], OWNERS_ROOM, text.data);
    buffer_free(&text);
    return fits;
}

uint8_t owners_publish(MPI_Comm comm)
{
    static uint64_t hashes[PAGE_OWNERS];
    struct mpit_setting answers[COLLECTIVE_COUNT];
    uint64_t hash = 1;
    uint8_t place = 1;
    if (!self.plugin.ops->owners)
        return 0;
    pthread_mutex_lock(&lock);
    size_t count = ask(comm, answers);
    for (size_t i = 0; i < count; i++)
        hash = hash * 31 + (uintptr_t)answers[i].value;
    while (place < PAGE_OWNERS && hashes[place] && hashes[place] != hash)
        place++;
    if (count && place < PAGE_OWNERS && !hashes[place] && write_text(place, answers, count))
        hashes[place] = hash;
    place = place < PAGE_OWNERS && hashes[place] ? place : 0;
    pthread_mutex_unlock(&lock);
    return place;
}
