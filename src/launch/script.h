/* Telling the variables that a job's script set from those that mpit-run was given. */
#ifndef MPIT_LAUNCH_SCRIPT_H
#define MPIT_LAUNCH_SCRIPT_H

#include <stdbool.h>

/* In mpit-run, before it becomes a command in which it found no launcher; or else with false. */
void script_note_given(bool may_be_script);
/* In a process of that job. False if it is not known. */
bool script_has_set(const char *name, const char *value);

#endif
