/* Decides which callers come to the shim. It follows one MPI library, the first to be loaded, and
 * takes only the calls that would have gone there. All others go where they would without it. */
#ifndef MPIT_FRONT_CALLERS_H
#define MPIT_FRONT_CALLERS_H

#include "mpit/front/tables.h"

#pragma GCC visibility push(hidden)

extern struct followed {
    void *get_library_version; /* NULL while there is no library */
    bool linked;               /* it was loaded with the program, and not by dlopen */
    bool used;                 /* a call has come; then no other library will be followed */
    /* What each name means without the shim: the library's function, or a tool's; or NULL. */
    void *functions[NAME_FORMS][CALL_COUNT];
} followed;

/* Deals with the objects that were loaded with the program, unless that has been done. */
void callers_start(void);
/* False if objects can be loaded without the shim learning of it. */
bool callers_see_new_objects(void);

#pragma GCC visibility pop

#endif
