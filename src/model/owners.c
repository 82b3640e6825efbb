#include "model/owners.h"

#include "util/base.h"

/* Libraries are not asked about the neighbourhood collectives, which come last. */
enum { ASKED = COLLECTIVE_neighbor_allgather };

static const char *const groups[] = {"blocking", "nonblocking"};

static const char *commonest(const char *const *owners)
{
    const char *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < ASKED; i++) {
        size_t count = 0;
        for (size_t j = i; j < ASKED; j++)
            count += same(owners[i], owners[j]);
        best = count > most ? owners[i] : best;
        most = GREATER(most, count);
    }
    return best;
}

void owners_text(struct buffer *out, const char *const owners[COLLECTIVE_COUNT])
{
    const char *usual[] = {commonest(owners), commonest(owners + COLLECTIVE_NONBLOCKING)};
    buffer_printf(out, "%s=%s %s=%s", groups[0], text_or(usual[0], "?"), groups[1],
                  text_or(usual[1], "?"));
    for (enum collective each = 0; each < COLLECTIVE_COUNT; each++) {
        if (each % COLLECTIVE_NONBLOCKING < ASKED &&
            !same(owners[each], usual[each / COLLECTIVE_NONBLOCKING]))
            buffer_printf(out, " %s=%s", collective_name(each), text_or(owners[each], "?"));
    }
}

struct phrase owner_in(const char *owners, enum collective collective)
{
    struct phrase owner = {""};
    if (!owners || collective >= COLLECTIVE_COUNT || collective % COLLECTIVE_NONBLOCKING >= ASKED)
        return owner;
    for (const char *at = owners; *at; at += *at == ' ') {
        char key[32];
        size_t length = strcspn(at, "= ");
        text_part_or_empty(key, sizeof key, at, length);
        at += length + (at[length] == '=');
        length = strcspn(at, " ");
        if (same(key, groups[collective / COLLECTIVE_NONBLOCKING]) ||
            same(key, collective_name(collective)))
            text_part_or_empty(owner.s, sizeof owner.s, at, *at == '?' ? 0 : length);
        at += length;
    }
    return owner;
}
