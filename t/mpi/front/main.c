/* Makes a program of a module. OWN_OPTIONS gives it options for AddressSanitizer, and OVERRUN a
 * fault for that to find. */
#include <stdio.h>
#include <stdlib.h>

int run(void);

#ifdef OWN_OPTIONS
const char *own_options(void) __asm__("__asan_default_options");
const char *own_options(void)
{
    return "exitcode=42";
}
#endif

int main(void)
{
#ifdef OVERRUN
    char *volatile bytes = malloc(1);
    bytes[1] = 0;
#endif
    printf("%d ", run());
    return 0;
}
