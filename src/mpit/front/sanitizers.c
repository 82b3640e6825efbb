#include "mpit/front/sanitizers.h"

#include <link.h>

#include "mpit/front/front.h"

static struct link_map *renamed;
static char *true_name;

BEFORE_SANITIZERS static const char *skip_order_check(void)
{
    return "verify_asan_link_order=0";
}

EXPORTED const char *asan_options(void) __asm__("__asan_default_options")
    __attribute__((alias("skip_order_check")));

/* A program's own __asan_default_options displaces ours. AddressSanitizer calls this one next, and
 * then checks the order, leaving out an object that is named like the kernel's. */
EXPORTED const char *lsan_options(void) __asm__("__lsan_default_options");
BEFORE_SANITIZERS const char *lsan_options(void)
{
    const char *(*volatile in_use)(void) = asan_options;
    for (struct link_map *each = _r_debug.r_map; each && !renamed; each = each->l_next) {
        if (each->l_ld == _DYNAMIC && in_use != skip_order_check) {
            renamed = each;
            true_name = each->l_name;
            each->l_name = "linux-mpit";
        }
    }
    return "";
}

void sanitizers_started(void)
{
    if (renamed)
        renamed->l_name = true_name;
}
