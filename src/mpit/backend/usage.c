#include "mpit/backend/usage.h"

#include <errno.h>

#include "launch/rank-environment.h"
#include "mpit/backend/handshake.h"
#include "mpit/backend/rank.h"

static struct listeners programs_own;

void usage_before_init(void)
{
    sockets_find_listeners(&programs_own, &(struct listeners){0});
}

void usage_after_init(void)
{
    struct page_usage *usage = &self.page->usage;
    sockets_find_listeners(&usage->listeners, &programs_own);
    sockets_read_own(&usage->first.tcp, &usage->listeners);
    mappings_read_own(&usage->mappings, launcher_owns_file);
    threads_start(&usage->start, &usage->first.threads);
    usage->has_first = true;
}

void usage_resume(void)
{
    if (self.page)
        self.page->usage.has_last = false;
}

void usage_at_end(void)
{
    if (!self.page)
        return;
    struct page_usage *usage = &self.page->usage;
    int saved = errno;
    threads_read_own(&usage->last.threads, &usage->start);
    sockets_read_own(&usage->last.tcp, &usage->listeners);
    usage->has_last = true;
    if (usage->last.tcp.by_reach[TCP_LOCAL].connections && handshake_shared())
        handshake_shared()->uses_tcp = true;
    errno = saved;
}
