/* The shim's getenv and secure_getenv. They answer as they would without it, and take notes. */
#ifndef MPIT_FRONT_GETENV_H
#define MPIT_FRONT_GETENV_H

#include "mpit/front/objects.h"

#pragma GCC visibility push(hidden)

/* Call it before any constructor runs, and before anything that may allocate. */
void getenv_start(void);
/* Call it for each reference of each new object, as a reference_visitor would be. `group` is a
 * handle for the object's own scope, or NULL if it was loaded with the program. */
void *getenv_corrected(const struct object *object, const struct reference *reference, void *group);
/* Call it before the log is first used: it adds what was read before the start. */
void getenv_settle(bool sees_new_objects);

#pragma GCC visibility pop

#endif
