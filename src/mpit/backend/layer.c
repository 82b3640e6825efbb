#include "mpit/backend/layer.h"

#include <stdlib.h>

static bool make_hold(struct hold *hold, const char *name, int value)
{
    *hold = (struct hold){cvar_named(&self.plugin, name), value};
    return hold->cvar && cvar_can_exchange(hold->cvar);
}

static bool make_entry(struct layer_entry *entry, const struct order_setting *setting)
{
    const struct mpit_setting *component = PLUGIN_ROW(&self.plugin, components, setting->name);
    *entry = (struct layer_entry){
        .component = component ? component->value : NULL,
        .collective = setting->collective,
        .route = setting->route,
        .conditions = setting->conditions,
        .sizes = setting->sizes,
        .stamp = setting->stamp,
        .neutral = setting->neutral,
    };
    bool usable = setting->collective < COLLECTIVE_COUNT &&
                  make_hold(&entry->holds[0], setting->name, (int)strtol(setting->value, NULL, 10));
    for (size_t i = 0; usable && i < COUNT_OF(setting->needs) && *setting->needs[i].name; i++)
        usable = make_hold(&entry->holds[i + 1], setting->needs[i].name, setting->needs[i].value);
    return usable;
}

/* An entry replaces only one for the very same sizes. Others stay under it, for an undo to show. */
static struct layer_entry *find_like(struct layer *layer, const struct layer_entry *like)
{
    for (struct layer_entry *entry = layer->entries; entry < layer->entries + layer->count;
         entry++) {
        if (entry->holds[0].cvar == like->holds[0].cvar && entry->sizes.from == like->sizes.from &&
            entry->sizes.before == like->sizes.before)
            return entry;
    }
    return NULL;
}

struct layer *layer_with(const struct layer *base, const struct order_setting *settings,
                         size_t count)
{
    size_t kept = base ? base->count : 0;
    struct layer *layer = malloc(sizeof *layer + (kept + count) * sizeof *layer->entries);
    if (!layer)
        return NULL;
    layer->references = 1;
    layer->count = kept;
    if (base)
        memcpy(layer->entries, base->entries, kept * sizeof *layer->entries);

    for (const struct order_setting *setting = settings; setting < settings + count; setting++) {
        struct layer_entry entry;
        if (setting->route == ROUTE_PROCESS)
            continue;
        if (!make_entry(&entry, setting)) {
            free(layer);
            return NULL;
        }
        struct layer_entry *old = find_like(layer, &entry);
        if (old)
            *old = layer->entries[--layer->count];
        if (!setting->withdraw)
            layer->entries[layer->count++] = entry;
    }
    return layer;
}

struct layer *layer_share(struct layer *layer)
{
    if (layer)
        layer->references++;
    return layer;
}

void layer_release(struct layer *layer)
{
    if (layer && --layer->references == 0)
        free(layer);
}
