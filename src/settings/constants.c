#include "settings/constants.h"

#include "util/base.h"

enum { LONGEST_VALUE = 8192, MOST_BYTES = 8 << 20 };

static struct constant *place_of(const struct constants *constants, const char *name)
{
    size_t at = hash_text(0, name) % CONSTANTS_ROOM;
    while (constants->table[at].name && !same(constants->table[at].name, name))
        at = (at + 1) % CONSTANTS_ROOM;
    return &constants->table[at];
}

struct constant *constants_find(const struct constants *constants, const char *name)
{
    struct constant *found = constants->table ? place_of(constants, name) : NULL;
    return found && found->name ? found : NULL;
}

void constants_put(struct constants *constants, struct constant constant)
{
    if (!constants->table && !(constants->table = calloc(CONSTANTS_ROOM, sizeof constant)))
        return;
    struct constant *place = place_of(constants, constant.name);
    size_t size = constant.value ? strlen(constant.value) : 0;
    if (!place->name && constants->count == CONSTANTS_ROOM / 2)
        return;
    bool fits = size <= LONGEST_VALUE && (constants->bytes += size) <= MOST_BYTES;
    constants->count += !place->name;
    constant.name = place->name ? place->name : report_text(&constants->text, constant.name);
    constant.value = fits ? report_text(&constants->text, constant.value) : NULL;
    constant.start = fits ? constant.start : NULL;
    *place = constant;
}

void constants_free(struct constants *constants)
{
    free(constants->table);
    report_free(&constants->text);
}
