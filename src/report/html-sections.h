/* The sections of the HTML page that have files of their own. Each shows what the job's rows hold,
 * or says that it is unknown, and stays small however many rows there are. */
#ifndef MPIT_REPORT_HTML_SECTIONS_H
#define MPIT_REPORT_HTML_SECTIONS_H

#include "report/html-markup.h"

void html_time_by_rank(struct html *page);
void html_timeline(struct html *page);
void html_call_sites(struct html *page);
void html_peers(struct html *page);
void html_sizes(struct html *page);
void html_cores(struct html *page);
void html_settings(struct html *page);

#endif
