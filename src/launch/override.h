/* Making a launch line agree with a variable that the user has set for the whole job. */
#ifndef MPIT_LAUNCH_OVERRIDE_H
#define MPIT_LAUNCH_OVERRIDE_H

#include "model/report.h"

/* Sets the variable here, has it forwarded, and replaces each word of the command by which the
 * launcher or an `env` would give it another value. The new words are strings of `text`. */
void launch_override(struct report *text, char **command, const char *name, const char *value);

#endif
