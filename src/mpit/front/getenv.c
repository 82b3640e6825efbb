/* These can be called before the shim has been relocated (by an IFUNC resolver), from inside an
 * allocator that is setting itself up, and in a signal handler. So they never allocate, lock or
 * look up a symbol, and until getenv_start() they call nothing that a sanitizer could intercept. */
#include "mpit/front/getenv.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "mpit/front/env-reads.h"
#include "mpit/front/sanitizers.h"
#include "util/base.h"

typedef char *lookup(const char *name);

static lookup *next_plain, *next_secure;
static _Atomic bool started;
static char **const *const volatile environment = &environ; /* NULL until it is relocated */

/* The calls that found something before the start. */
static struct {
    const char *assignment;
    const void *caller;
} early[64];
static _Atomic size_t early_count;

BEFORE_SANITIZERS static char *find_early(const char *name, const void *caller)
{
    for (char **entry = environment ? *environment : NULL; entry && *entry && *name; entry++) {
        size_t at = 0;
        while (name[at] && name[at] == (*entry)[at])
            at++;
        if (name[at] || (*entry)[at] != '=')
            continue;
        size_t place = early_count++;
        if (place < COUNT_OF(early)) {
            early[place].assignment = *entry;
            early[place].caller = caller;
        }
        return *entry + at + 1;
    }
    return NULL;
}

BEFORE_SANITIZERS static char *plain(const char *name)
{
    if (!started)
        return find_early(name, __builtin_return_address(0));
    char *value = next_plain(name);
    env_reads_note(name, value, __builtin_return_address(0));
    return value;
}

BEFORE_SANITIZERS static char *secure(const char *name)
{
    if (!started) {
        char *value = find_early(name, __builtin_return_address(0));
        return value && getauxval(AT_SECURE) ? NULL : value;
    }
    char *value = next_secure(name);
    env_reads_note(name, value, __builtin_return_address(0));
    return value;
}

EXPORTED char *getenv(const char *name) __attribute__((alias("plain")));
EXPORTED char *secure_getenv(const char *name) __attribute__((alias("secure")));

void getenv_start(void)
{
    if (started || !environ)
        return;
    next_plain = dlsym(RTLD_NEXT, "getenv");
    next_secure = dlsym(RTLD_NEXT, "secure_getenv");
    if (!next_plain || !next_secure) /* the C library was preloaded before the shim */
        return;
    started = true;
    env_reads_start();
}

void getenv_settle(bool sees_new_objects)
{
    size_t count = atomic_exchange(&early_count, 0);
    for (size_t i = 0; i < LESSER(count, COUNT_OF(early)); i++)
        env_reads_note_assignment(early[i].assignment, early[i].caller);
    if (!started || !sees_new_objects || count > COUNT_OF(early) ||
        dlsym(RTLD_DEFAULT, "getenv") != plain)
        env_reads_log->misses_reads = true;
}

/* An object that was opened with RTLD_DEEPBIND would go past the shim. */
void *getenv_corrected(const struct object *object, const struct reference *reference, void *group)
{
    const char *name = reference->name;
    env_reads_note_reference(object, name);
    bool is_plain = *name == 'g' && same(name, "getenv");
    if (!group || !started || !(is_plain || (*name == 's' && same(name, "secure_getenv"))))
        return KEEP_SLOT;
    void *ours = is_plain ? plain : secure, *next = is_plain ? next_plain : next_secure;
    void *now = *reference->slot;
    if (now == ours || dlsym(RTLD_DEFAULT, name) != ours)
        return KEEP_SLOT;
    bool unbound = reference->is_call && reference->undefined && object_contains(object, now);
    if ((unbound ? dlsym(group, name) : now) == next)
        return ours;
    if (!unbound)
        env_reads_note_reference(object, "environ");
    return KEEP_SLOT;
}
