/* AddressSanitizer stops a program unless its library is the first, lest another replace malloc.
 * The shim hands all that it takes of libc's on, so it may come before. */
#ifndef MPIT_FRONT_SANITIZERS_H
#define MPIT_FRONT_SANITIZERS_H

#define BEFORE_SANITIZERS __attribute__((no_sanitize("address", "undefined")))

/* To be called once the sanitizers have made that check. */
void sanitizers_started(void);

#endif
