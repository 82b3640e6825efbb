/* What the parts of the HTML page are written with. In a picture, positions run from 0 to 1 from
 * the top left, so that it takes the width of any screen while its text keeps one size. */
#ifndef MPIT_REPORT_HTML_MARKUP_H
#define MPIT_REPORT_HTML_MARKUP_H

#include "model/report.h"
#include "util/text.h"

struct html {
    struct buffer out;
    struct report *job;
    struct report scratch; /* for report_printf() */
};

/* The format is markup, and every %s is text: it is escaped, and cut short if it is very long.
 * NULL is shown as "-". The only other conversions are %zu, %.2f and %%. */
PRINTF_LIKE(2, 3) void html_add(struct html *page, const char *format, ...);
/* Like calloc(), but a failure fails the page. */
void *html_allocate(struct html *page, size_t count, size_t size);

void html_section(struct html *page, const char *id, const char *heading);
void html_section_end(struct html *page);
/* A sentence that stands in for what cannot be shown. */
void html_unknown(struct html *page, const char *sentence);
/* The same for a part that has no rows. The sentence is for a log that could have had them. */
void html_absent(struct html *page, unsigned part, const char *sentence);
/* `columns` is the headings joined by '|'. One that starts with '>' is aligned right. */
void html_table(struct html *page, const char *columns);
/* Says how many of `count` rows were left out, if `shown` is fewer. */
void html_table_end(struct html *page, size_t shown, size_t count);
/* A small bar with its percentage. */
void html_meter(struct html *page, const char *colour, double share);

/* "1 rank", "100,000 ranks" */
struct phrase html_counted(int64_t count, const char *noun);

/* A colour is a class in html.css. */
void html_key(struct html *page, const char *colour, const char *meaning);
void html_plot(struct html *page, const char *description, size_t pixels_high);
void html_plot_end(struct html *page, const char *x_title);

struct html_area {
    double x, y, width, height;
};

/* `tip` is shown under the pointer, and may be NULL. An empty area draws nothing. */
void html_box(struct html *page, const char *colour, struct html_area area, const char *tip);
void html_x_label(struct html *page, double x, const char *text);
void html_y_label(struct html *page, double y, const char *text);
/* Lines at the top, middle and bottom, with their labels. */
void html_y_axis(struct html *page, const char *top, const char *middle, const char *bottom);
/* The least of 1, 2, 4, 5, 10, 20... that is not below the figure. */
double html_round_up(double figure);
/* A top for an axis that reaches this figure. Its half is a whole number too. */
double html_axis_top(double figure);

/* The functions that get a colour of their own in a picture. All others share the last. */
enum { HTML_SERIES = 6 };

struct html_series {
    const char *names[HTML_SERIES - 1];
    const char *colours[HTML_SERIES];
    size_t count;
    bool has_others;
};

/* Picks those that weigh most, and gives them their colours of html_series_by_time() if they are
 * among those. One that weighs nothing is not in the picture. */
struct html_series html_series_by(const struct report *job, double (*weight)(const struct call *));
struct html_series html_series_by_time(const struct report *job);
size_t html_series_of(const struct html_series *series, const char *function);
const char *html_series_name(const struct html_series *series, size_t place);
void html_series_keys(struct html *page, const struct html_series *series);

#endif
