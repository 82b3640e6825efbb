/* The report as one HTML page, which has no script and loads nothing. */
#ifndef MPIT_REPORT_HTML_H
#define MPIT_REPORT_HTML_H

#include "model/report.h"
#include "util/buffer.h"

/* What the pictures need. */
enum { HTML_PARTS = PART_SAMPLES | PART_CHANGE_SAMPLES | PART_PEERS };

/* The job must have its findings. The caller frees the page, which has `failed` if memory ran out.
 */
struct buffer html_page(struct report *job);
/* Writes it to a file, or to stdout for "-". If that fails, a file that was there is as it was. */
int html_save(const char *path, const struct buffer *page, struct mpit_error *err);

#endif
