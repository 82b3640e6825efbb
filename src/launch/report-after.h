/* mpit-run --report. */
#ifndef MPIT_LAUNCH_REPORT_AFTER_H
#define MPIT_LAUNCH_REPORT_AFTER_H

/* Returns in a child, which goes on to start the job. This process waits for it, has the jobs with
 * its MPIT_RUN reported on stderr, and then ends as the child did. */
void report_after_launch(void);

#endif
