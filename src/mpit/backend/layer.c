#include "mpit/backend/layer.h"

#include <stdlib.h>

static bool make_hold(struct hold *hold, const char *name, int value)
{
    *hold = (struct hold){cvar_named(&self.plugin, name), value};
    return hold->cvar && cvar_can_exchange(hold->cvar);
}

static bool make_entry(struct layer_entry *entry, const struct order_setting *setting)
{
    *entry = (struct layer_entry){
        .collective = setting->collective,
        .route = setting->route,
        .conditions = setting->conditions,
        .stamp = setting->stamp,
        .neutral = setting->neutral,
    };
    bool usable = setting->collective < COLLECTIVE_COUNT &&
                  make_hold(&entry->holds[0], setting->name, (int)strtol(setting->value, NULL, 10));
    for (size_t i = 0; usable && i < COUNT_OF(setting->needs) && *setting->needs[i].name; i++)
        usable = make_hold(&entry->holds[i + 1], setting->needs[i].name, setting->needs[i].value);
    return usable;
}

struct layer *layer_with(const struct layer *base, const struct order *order)
{
    size_t count = base ? base->count : 0;
    struct layer *layer = malloc(sizeof *layer + (count + order->count) * sizeof *layer->entries);
    if (!layer)
        return NULL;
    layer->references = 1;
    layer->count = count;
    if (base)
        memcpy(layer->entries, base->entries, count * sizeof *layer->entries);

    for (uint32_t i = 0; i < order->count; i++) {
        const struct order_setting *setting = &order->settings[i];
        struct layer_entry entry;
        if (setting->route == ROUTE_PROCESS)
            continue;
        if (!make_entry(&entry, setting)) {
            free(layer);
            return NULL;
        }
        const struct layer_entry *old = layer_find(layer, entry.holds[0].cvar);
        if (old)
            layer->entries[old - layer->entries] = layer->entries[--layer->count];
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

const struct layer_entry *layer_find(const struct layer *layer, const struct cvar *cvar)
{
    for (size_t i = 0; layer && i < layer->count; i++) {
        if (layer->entries[i].holds[0].cvar == cvar)
            return &layer->entries[i];
    }
    return NULL;
}
