/* What every form of a report shows of a job, beside its findings. */
#ifndef MPIT_REPORT_SUMMARY_H
#define MPIT_REPORT_SUMMARY_H

#include <stdio.h>

#include "diagnose/findings.h"
#include "util/buffer.h"

/* Reads the job that the user named, with these parts and all that findings need, and adds its
 * findings. */
int summary_read(struct report *job, const char *typed, unsigned parts, struct mpit_error *err);

/* Adds "64 ranks on 2 hosts". */
void summary_size(struct buffer *out, const struct report *job);
/* Adds "finished after 41 min". */
void summary_state(struct buffer *out, const struct report *job);
/* Puts the job's sites and calls in order of time, the costliest first. */
void summary_sort(struct report *job);
/* Adds "solver.c:88 in step", or what is known of that. */
void summary_site(struct buffer *out, const struct site *site);
/* The time of all ranks together, of which a site's seconds are a share. */
double summary_rank_seconds(const struct report *job);

/* A setting that mattered: the user or the site gave it, and it is not known to have done nothing.
 */
struct mattered {
    const char *name, *value;
    const char *from; /* "environment", "file PATH", "changed after 4 s" */
};

struct mattered_list {
    struct mattered *rows; /* the caller frees it; the text is the job's */
    size_t count;
};

/* The likeliest to matter come first. */
struct mattered_list summary_settings(struct report *job);

/* The report as one screen of text, and as JSON on stdout. */
void summary_print(struct report *job, FILE *stream);
void summary_print_json(struct report *job);

#endif
