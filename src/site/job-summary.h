/* What is kept of one job for questions across many jobs. It is a few KB of text, whose format is
 * in mpit-log(5). It has no argument of the program, and no value of a setting. */
#ifndef MPIT_SITE_JOB_SUMMARY_H
#define MPIT_SITE_JOB_SUMMARY_H

#include "model/report.h"
#include "util/buffer.h"

#define SUMMARY_HEADER "mpit-summary\t1\n"
#define SUMMARY_FOOTER "end\n"
#define SUMMARY_OTHER_HOSTS "(other hosts)"

enum { MOST_SUMMARY_ITEMS = 100, LONGEST_SUMMARY_NAME = 100, LARGEST_SUMMARY = 64 << 10 };

struct summary_items {
    struct summary_item {
        const char *name;
        bool at_fault;     /* a finding costs time, a setting did nothing, or a host was slow */
        double share;      /* of the job's cores that it is about */
        double lost_share; /* of the job's core-hours, or NAN */
    } rows[MOST_SUMMARY_ITEMS + 1];
    size_t count;
};

struct job_summary {
    const char *program, *library;
    enum job_state state;
    double started, core_hours;
    double efficiency; /* or NAN */
    bool has_unchecked;
    struct summary_items findings, settings, hosts;
};

/* The job needs FINDINGS_PARTS, and gets its findings. */
void job_summary_write(struct buffer *out, struct report *job);
/* Takes any bytes with a NUL after them, and changes and borrows them. False if they are not a
 * whole summary. */
bool job_summary_parse(struct job_summary *summary, char *text, size_t size);

#endif
