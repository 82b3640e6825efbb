#include "net/overlay.h"

#include <dlfcn.h>

#include "util/base.h"
#include "util/paths.h"

static const struct overlay_ops *_Atomic loaded;

const struct overlay_ops *overlay_load(struct mpit_error *err)
{
    char path[PATH_MAX];
    if (loaded || path_in_tree(path, "lib/mpit/overlay.so", err) < 0)
        return loaded;
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct overlay_ops *ops = module ? dlsym(module, "mpit_overlay") : NULL;
    if (!ops)
        error_set(err, "%s", text_or(dlerror(), path));
    else if (!same(ops->version, MPIT_VERSION))
        error_set(err, "%s is from another version of mpit", path);
    else
        loaded = ops;
    return loaded;
}

void overlay_wait(struct overlay *overlay, struct pollfd *others, size_t count, int64_t deadline)
{
    if (overlay)
        count += loaded->descriptors(overlay, others + count);
    int64_t wait = deadline - clock_ns();
    wait = GREATER(wait, 0);
    ppoll(others, count, &(struct timespec){wait / NS_PER_S, wait % NS_PER_S}, NULL);
}
