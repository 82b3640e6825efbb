#include "report/html-markup.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"

enum { LONGEST_TEXT = 4000 };

static void add_line(struct buffer *out, const char *line)
{
    struct buffer printable = {0};
    text_printable(&printable, line);
    for (const char *at = buffer_text(&printable); *at;) {
        size_t plain = strcspn(at, "&<>\"'");
        buffer_add(out, at, plain);
        at += plain;
        if (*at)
            buffer_printf(out, "&#%d;", *at++);
    }
    out->failed |= printable.failed;
    buffer_free(&printable);
}

static void add_text(struct buffer *out, const char *text)
{
    char kept[LONGEST_TEXT + 1];
    text_shorten(kept, sizeof kept, text);
    for (char *rest = kept; rest;) {
        add_line(out, strsep(&rest, "\n"));
        buffer_add(out, "\n", rest != NULL);
    }
    if (strnlen(text, sizeof kept) > LONGEST_TEXT)
        buffer_printf(out, " [cut short]");
}

static void add_figure(struct buffer *out, double figure)
{
    buffer_printf(out, "%.2f", fabs(figure) < 1e9 ? figure : 0);
}

void html_add(struct html *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (const char *at = format; *at;) {
        size_t length = strcspn(at, "%");
        if (length) {
            buffer_add(&page->out, at, length);
        } else if (starts_with(at, "%s")) {
            add_text(&page->out, text_or(va_arg(args, const char *), "-"));
            length = strlen("%s");
        } else if (starts_with(at, "%zu")) {
            buffer_printf(&page->out, "%zu", va_arg(args, size_t));
            length = strlen("%zu");
        } else if (starts_with(at, "%.2f")) {
            add_figure(&page->out, va_arg(args, double));
            length = strlen("%.2f");
        } else if (starts_with(at, "%%")) {
            buffer_add(&page->out, "%", 1);
            length = strlen("%%");
        } else {
            abort();
        }
        at += length;
    }
    va_end(args);
}

void *html_allocate(struct html *page, size_t count, size_t size)
{
    void *memory = calloc(GREATER(count, 1), size);
    page->out.failed |= !memory;
    return memory;
}

void html_section(struct html *page, const char *id, const char *heading)
{
    html_add(page, "<section id=\"%s\">\n<h2>%s</h2>\n", id, heading);
}

void html_section_end(struct html *page)
{
    html_add(page, "</section>\n");
}

void html_unknown(struct html *page, const char *sentence)
{
    html_add(page, "<p class=\"unknown\">%s</p>\n", sentence);
}

void html_absent(struct html *page, unsigned part, const char *sentence)
{
    html_unknown(page, report_lacks(page->job, part)
                           ? "Unknown: the job ran under an older mpit, which did not record this."
                           : sentence);
}

void html_table(struct html *page, const char *columns)
{
    html_add(page, "<div class=\"table\"><table>\n<thead><tr>");
    for (const char *at = columns; *at;) {
        bool right = *at == '>';
        int length = (int)strcspn(at += right, "|");
        html_add(page, "<th class=\"%s\">%s</th>", right ? "figure" : "",
                 report_printf(&page->scratch, "%.*s", length, at));
        at += length + (at[length] == '|');
    }
    html_add(page, "</tr></thead>\n<tbody>\n");
}

void html_table_end(struct html *page, size_t shown, size_t count)
{
    html_add(page, "</tbody></table></div>\n");
    if (shown < count)
        html_add(page,
                 "<p class=\"aside\">And %s. <code>mpit-log show --json</code> has them all.</p>\n",
                 html_counted((int64_t)(count - shown), "more row").s);
}

static double within_plot(double position)
{
    return fmin(fmax(position, 0), 1);
}

void html_meter(struct html *page, const char *colour, double share)
{
    if (!(share >= 0)) {
        html_add(page, "<span class=\"unknown\">unknown</span>");
        return;
    }
    html_add(page,
             "<span class=\"meter\"><svg aria-hidden=\"true\"><rect class=\"%s\" width=\"%.2f%%\" "
             "height=\"100%%\"/></svg><b>%s</b></span>",
             colour, 100 * within_plot(share),
             share > 0 && share < 0.005 ? "<1%" : text_percent(within_plot(share)).s);
}

struct phrase html_counted(int64_t count, const char *noun)
{
    struct phrase digits = text_number(count), made;
    size_t used = 0;
    for (size_t i = 0, length = strlen(digits.s); i < length; i++) {
        if (i && (length - i) % 3 == 0)
            made.s[used++] = ',';
        made.s[used++] = digits.s[i];
    }
    snprintf(made.s + used, sizeof made.s - used, " %s%s", noun, count == 1 ? "" : "s");
    return made;
}

void html_key(struct html *page, const char *colour, const char *meaning)
{
    html_add(page,
             "<span class=\"key\"><svg aria-hidden=\"true\"><rect class=\"%s\" width=\"100%%\" "
             "height=\"100%%\"/></svg>%s</span>\n",
             colour, meaning);
}

void html_plot(struct html *page, const char *description, size_t pixels_high)
{
    html_add(page, "<figure><svg class=\"plot\" role=\"img\" aria-label=\"%s\" height=\"%zu\">\n",
             description, pixels_high);
}

void html_plot_end(struct html *page, const char *x_title)
{
    html_add(page, "</svg><figcaption>%s</figcaption></figure>\n", x_title);
}

void html_box(struct html *page, const char *colour, struct html_area area, const char *tip)
{
    double left = within_plot(area.x), right = within_plot(area.x + area.width);
    double top = within_plot(area.y), bottom = within_plot(area.y + area.height);
    if (!(area.width > 0 && area.height > 0 && right > left && bottom > top))
        return;
    /* The edges are rounded, not the sizes, so that neighbours meet. */
    double x = round(1e4 * left) / 100, y = round(1e4 * top) / 100;
    html_add(page,
             "<rect class=\"%s\" x=\"%.2f%%\" y=\"%.2f%%\" width=\"%.2f%%\" height=\"%.2f%%\"",
             colour, x, y, round(1e4 * right) / 100 - x, round(1e4 * bottom) / 100 - y);
    if (tip)
        html_add(page, "><title>%s</title></rect>\n", tip);
    else
        html_add(page, "/>\n");
}

void html_x_label(struct html *page, double x, const char *text)
{
    html_add(page, "<text class=\"x\" x=\"%.2f%%\" y=\"100%%\" dy=\"16\">%s</text>\n", 100 * x,
             text);
}

void html_y_label(struct html *page, double y, const char *text)
{
    html_add(page, "<text class=\"y\" x=\"-8\" y=\"%.2f%%\" dy=\"4\">%s</text>\n", 100 * y, text);
}

void html_y_axis(struct html *page, const char *top, const char *middle, const char *bottom)
{
    const char *labels[] = {top, middle, bottom};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        html_add(page, "<line class=\"grid\" x2=\"100%%\" y1=\"%zu%%\" y2=\"%zu%%\"/>\n", 50 * i,
                 50 * i);
        html_y_label(page, (double)i / 2, labels[i]);
    }
}

double html_round_up(double figure)
{
    static const double steps[] = {1, 2, 4, 5};
    if (!(figure > 0 && isfinite(figure)))
        return 1;
    double unit = pow(10, floor(log10(figure)));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i] * unit >= figure)
            return steps[i] * unit;
    }
    return 10 * unit;
}

double html_axis_top(double figure)
{
    double step = fmax(html_round_up(figure / 10), 1);
    return 2 * step * fmax(ceil(figure / step / 2), 1);
}

size_t html_series_of(const struct html_series *series, const char *function)
{
    for (size_t i = 0; i < series->count; i++) {
        if (same(series->names[i], function))
            return i;
    }
    return HTML_SERIES - 1;
}

const char *html_series_name(const struct html_series *series, size_t place)
{
    return place < series->count ? series->names[place] : "other functions";
}

static struct html_series heaviest(const struct report *job, double (*weight)(const struct call *))
{
    struct html_series series = {.colours = {"s1", "s2", "s3", "s4", "s5", "others"}};
    for (;;) {
        const struct call *best = NULL;
        FOR_EACH (call, job->calls) {
            if (call->name && weight(call) > (best ? weight(best) : 0) &&
                html_series_of(&series, call->name) == HTML_SERIES - 1)
                best = call;
        }
        series.has_others = best != NULL;
        if (!best || series.count == COUNT_OF(series.names))
            return series;
        series.names[series.count++] = best->name;
    }
}

static double seconds_in(const struct call *call)
{
    return call->seconds;
}

struct html_series html_series_by_time(const struct report *job)
{
    return heaviest(job, seconds_in);
}

struct html_series html_series_by(const struct report *job, double (*weight)(const struct call *))
{
    struct html_series series = heaviest(job, weight), usual = html_series_by_time(job);
    for (size_t i = 0; i < series.count; i++) {
        size_t place = html_series_of(&usual, series.names[i]);
        for (size_t holder = 0; place < usual.count && holder < HTML_SERIES; holder++) {
            if (series.colours[holder] == usual.colours[place]) {
                series.colours[holder] = series.colours[i];
                series.colours[i] = usual.colours[place];
            }
        }
    }
    return series;
}

void html_series_keys(struct html *page, const struct html_series *series)
{
    html_add(page, "<p class=\"keys\">");
    for (size_t i = 0; i < series->count + series->has_others; i++)
        html_key(page, series->colours[i], html_series_name(series, i));
    html_add(page, "</p>\n");
}
