/* Whether $MPIT_HOME answers, for commands that can do without it. */
#ifndef MPIT_CLIENT_HOME_H
#define MPIT_CLIENT_HOME_H

#include <stdbool.h>

/* Waits half a second for a home that has stopped answering, and after that not at all. If it gives
 * true and `real` is not NULL, that has PATH_MAX bytes and gets the home's real path. */
bool home_answers(char *real);

#endif
