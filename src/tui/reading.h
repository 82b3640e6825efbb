/* Reading a job again and again, with its findings. */
#ifndef MPIT_TUI_READING_H
#define MPIT_TUI_READING_H

#include "client/job.h"

/* The rows that findings need and that seldom change, kept between readings. Start it zeroed. */
struct standing_rows {
    struct report rows;
    int64_t next_read, pause;
};

/* As job_read(), but it adds the job's findings. */
int reading_take(struct standing_rows *standing, const struct job_ref *job, struct report *reading,
                 unsigned parts, struct mpit_error *err);
/* Before turning to another job. */
void reading_forget(struct standing_rows *standing);

#endif
