/* mpit-log export */
#ifndef MPIT_LOG_EXPORT_H
#define MPIT_LOG_EXPORT_H

#define LOG_EXPORT_FORMATS "env, mca, tune, rules, mpit or csv"

/* Prints a job's final settings in one of those formats, and returns the exit status: 3 if one had
 * to be left out or is in doubt. `comm` names the communicator whose own settings count; NULL
 * means world, or all of them where the format can tell them apart. */
int log_export(const char *job, const char *format, const char *comm);

#endif
