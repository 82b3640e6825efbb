/* Putting a job's rows together, from the ranks and from the record. Only record.c needs it. */
#ifndef MPIT_DAEMON_RECORD_ROWS_H
#define MPIT_DAEMON_RECORD_ROWS_H

#include "daemon/record.h"

#define GROWING (PART_CHANGES | SERIES_PARTS)
#define LONGEST_GAP 3.0 /* seconds between two looks at the job, unless mpitd was held up */

/* When rows that are made now hold: once the job is over, that is its end, however late we come to
 * see it. */
double record_time(const struct record *record);
void record_describe_state(const struct record *record, struct job *job);
/* Marks the changes that the ranks say did not reach some communicator. */
void record_take_missed_changes(struct record *record);
/* As record_report(), without the note on the log itself. */
void record_add_rows(struct record *record, struct report *report, unsigned parts, bool watched);

#endif
