/* Ranks on cores: where each rank may run. Hosts that are laid out alike are drawn once. */
#include <math.h>

#include "report/html-sections.h"
#include "util/base.h"
#include "util/cpus.h"

enum { MOST_LAYOUTS = 6, MOST_NAMES = 3, MOST_BARS = 512, MOST_LANES = 8, MOST_STACKED = 4 };
/* What decides whether a label fits: a picture's least width on a narrow and a wide screen. */
enum { NARROW_PIXELS = 280, WIDE_PIXELS = 580, LETTER_PIXELS = 7, LANE_PIXELS = 24 };

struct host {
    const struct rank **ranks; /* those with the same CPUs lie side by side */
    size_t count;
    const struct machine *machine; /* or NULL */
    int64_t highest_rank;
    uint64_t layout;
    bool is_crowded;
};

struct bar {
    size_t first, end; /* among its host's ranks */
    size_t lane;
    bool is_crowded;
};

/* A host's CPUs from left to right, with those of one core together. */
struct columns {
    int cpus[MOST_CPUS];
    bool starts_core[MOST_CPUS];
    size_t count;
    struct cpus listed;
};

/* A library's idle helper thread is often unbound, and would hide the binding that matters. */
static const char *cpus_of(const struct rank *rank)
{
    return text_or(rank->busy_cpus, rank->cpus);
}

static size_t group_end(const struct host *host, size_t first)
{
    size_t end = first + 1;
    while (end < host->count && same(cpus_of(host->ranks[end]), cpus_of(host->ranks[first])))
        end++;
    return end;
}

static int64_t busy_threads(const struct host *host, size_t first, size_t end)
{
    int64_t threads = 0;
    for (size_t i = first; i < end; i++)
        threads += LESSER(GREATER(host->ranks[i]->busy_threads, 1), INT32_MAX);
    return threads;
}

/* Whether the ranks that have exactly these CPUs keep more threads busy than there are CPUs. */
static bool is_crowded(const struct host *host, size_t first, size_t end)
{
    int64_t threads = busy_threads(host, first, end);
    if (threads == 1)
        return false;
    struct cpus set = cpus_parse(cpus_of(host->ranks[first]));
    return cpus_count(&set) && threads > cpus_count(&set);
}

static int by_host_and_cpus(const void *a, const void *b)
{
    const struct rank *first = *(const struct rank *const *)a;
    const struct rank *second = *(const struct rank *const *)b;
    int order = strcmp(first->host, second->host);
    order = order ? order : strcmp(cpus_of(first), cpus_of(second));
    return order ? order : (first->rank > second->rank) - (first->rank < second->rank);
}

static int by_name(const void *name, const void *host)
{
    return strcmp(name, ((const struct host *)host)->ranks[0]->host);
}

static void describe_layout(struct host *host)
{
    for (size_t first = 0, end; first < host->count; first = end) {
        end = group_end(host, first);
        bool crowded = is_crowded(host, first, end);
        host->layout = hash_mix(hash_text(host->layout, cpus_of(host->ranks[first])), end);
        host->layout = hash_mix(host->layout, crowded);
        host->is_crowded |= crowded;
    }
    if (host->machine)
        host->layout = hash_text(hash_text(host->layout, text_or(host->machine->cpus, "")),
                                 text_or(host->machine->cores, ""));
}

/* Fills both arrays, which have room for every rank. Gives the number of hosts. */
static size_t list_hosts(const struct report *job, const struct rank **ranks, struct host *hosts)
{
    size_t known = 0, count = 0;
    FOR_EACH (rank, job->ranks) {
        if (rank->host && cpus_of(rank) && rank->rank >= 0 && rank->rank < INT32_MAX)
            ranks[known++] = rank;
    }
    qsort(ranks, known, sizeof(void *), by_host_and_cpus);
    for (size_t i = 0; i < known; i++) {
        if (!i || !same(ranks[i]->host, ranks[i - 1]->host))
            hosts[count++].ranks = &ranks[i];
        hosts[count - 1].count++;
        hosts[count - 1].highest_rank = GREATER(hosts[count - 1].highest_rank, ranks[i]->rank);
    }
    FOR_EACH (machine, job->hosts) {
        struct host *host =
            bsearch(text_or(machine->host, ""), hosts, count, sizeof *hosts, by_name);
        if (host)
            host->machine = machine;
    }
    for (size_t i = 0; i < count; i++)
        describe_layout(&hosts[i]);
    return count;
}

static void add_columns(struct columns *columns, const char *list, bool is_one_core)
{
    struct cpus set = cpus_parse(list);
    bool starts_core = is_one_core;
    for (int cpu = cpus_next(&set, 0); cpu >= 0; cpu = cpus_next(&set, cpu + 1)) {
        if (cpus_has(&columns->listed, cpu))
            continue;
        cpus_put(&columns->listed, cpu);
        columns->starts_core[columns->count] = starts_core || !is_one_core;
        columns->cpus[columns->count++] = cpu;
        starts_core = false;
    }
}

static void list_columns(struct columns *columns, const struct host *host)
{
    const struct machine *machine = host->machine;
    for (const char *core = machine ? machine->cores : NULL; core && *core;) {
        add_columns(columns, core, true);
        core += strcspn(core, " ");
        core += strspn(core, " ");
    }
    struct buffer rest = {0};
    for (size_t first = 0; first < host->count; first = group_end(host, first))
        buffer_item(&rest, ",", cpus_of(host->ranks[first]));
    if (machine && machine->cpus)
        buffer_item(&rest, ",", machine->cpus);
    add_columns(columns, rest.data, false);
    buffer_free(&rest);
}

/* The first lane in which those CPUs are free, or MOST_LANES. */
static size_t take_lane(struct cpus lanes[MOST_LANES], const struct cpus *set)
{
    for (size_t lane = 0; lane < MOST_LANES; lane++) {
        if (!cpus_overlap(&lanes[lane], set)) {
            cpus_add(&lanes[lane], set);
            return lane;
        }
    }
    return MOST_LANES;
}

static const char *bar_name(struct html *page, const struct host *host, size_t first, size_t end)
{
    enum { LONGEST = 60 };
    struct buffer text = {0};
    int64_t *numbers = html_allocate(page, end - first, sizeof *numbers);
    for (size_t i = first; numbers && i < end; i++)
        numbers[i - first] = host->ranks[i]->rank;
    text_ranges(&text, numbers, numbers ? end - first : 0);
    const char *name =
        text.size > LONGEST
            ? report_text(&page->scratch, html_counted((int64_t)(end - first), "rank").s)
            : report_printf(&page->scratch, "rank%s %s", end - first > 1 ? "s" : "",
                            buffer_text(&text));
    buffer_free(&text);
    free(numbers);
    return text_or(name, "");
}

/* Each is given room for `letters` at least, so that a row of like bars is labelled alike. */
static void label_bar(struct html *page, struct html_area area, const char *name, size_t letters)
{
    if ((double)(letters + strlen("ranks ")) * LETTER_PIXELS > area.width * NARROW_PIXELS ||
        (double)strlen(name) * LETTER_PIXELS > area.width * NARROW_PIXELS)
        name += strcspn(name, "0123456789");
    double pixels = (double)GREATER(strlen(name), letters) * LETTER_PIXELS;
    if (pixels <= area.width * WIDE_PIXELS)
        html_add(page, "<text class=\"inside%s\" x=\"%.2f%%\" y=\"%.2f%%\" dy=\"4\">%s</text>\n",
                 pixels > area.width * NARROW_PIXELS ? " wide" : "",
                 100 * (area.x + area.width / 2), 100 * (area.y + area.height / 2), name);
}

static struct html_area columns_area(const struct columns *columns, size_t from, size_t to,
                                     struct html_area lane)
{
    double step = 1 / (double)columns->count, gap = fmin(0.2 * step, 0.004);
    return (struct html_area){(double)from * step, lane.y, (double)(to - from) * step - gap,
                              lane.height};
}

static void draw_bar(struct html *page, const struct host *host, const struct columns *columns,
                     const struct bar *bar, struct html_area lane)
{
    const struct rank *rank = host->ranks[bar->first];
    const char *name = bar_name(page, host, bar->first, bar->end);
    const char *threads = bar->end - bar->first == 1 && rank->busy_threads > 1
                              ? report_printf(&page->scratch, "; %s",
                                              html_counted(rank->busy_threads, "busy thread").s)
                              : "";
    const char *tip =
        report_printf(&page->scratch, "%s: CPUs %.60s%s", name, cpus_of(rank), threads);
    struct cpus set = cpus_parse(cpus_of(rank));
    for (size_t from = 0, to = 0; from < columns->count; from = ++to) {
        while (to < columns->count && cpus_has(&set, columns->cpus[to]))
            to++;
        if (to == from)
            continue;
        struct html_area area = columns_area(columns, from, to, lane);
        html_box(page, bar->is_crowded ? "crowded" : "own", area, tip);
        label_bar(page, area, name, strlen(text_number(host->highest_rank).s));
    }
}

static void draw_cores(struct html *page, const struct columns *columns, struct html_area lane)
{
    size_t cores = 0, gap = (columns->count + 7) / 8;
    for (size_t from = 0, to = 1, labelled = 0; from < columns->count; from = to++) {
        while (to < columns->count && !columns->starts_core[to])
            to++;
        struct html_area area = columns_area(columns, from, to, lane);
        html_box(page, "absent", area, NULL);
        if (cores++ && from - labelled < gap)
            continue;
        labelled = from;
        html_x_label(page, ((double)from + 0.5) / (double)columns->count,
                     text_number(columns->cpus[from]).s);
    }
    html_plot_end(page,
                  cores < columns->count
                      ? report_printf(&page->scratch, "CPU number; each grey mark is one of %s",
                                      html_counted((int64_t)cores, "core").s)
                      : "CPU number");
}

/* A few ranks with the same CPUs get a bar each, and more share one. Gives the number of bars. */
static size_t place_bars(const struct host *host, struct bar bars[MOST_BARS])
{
    struct cpus lanes[MOST_LANES] = {0};
    size_t count = 0;
    for (size_t first = 0, end; first < host->count; first = end) {
        end = group_end(host, first);
        struct cpus set = cpus_parse(cpus_of(host->ranks[first]));
        size_t each = end - first <= MOST_STACKED ? 1 : end - first;
        for (size_t at = first; at < end && count < MOST_BARS && cpus_count(&set); at += each) {
            bars[count] =
                (struct bar){at, at + each, take_lane(lanes, &set), is_crowded(host, first, end)};
            count += bars[count].lane < MOST_LANES;
        }
    }
    return count;
}

static void draw_host(struct html *page, const struct host *host)
{
    struct columns columns = {0};
    struct bar bars[MOST_BARS];
    size_t count = place_bars(host, bars), lanes = 1, left_out = host->count;
    list_columns(&columns, host);
    for (const struct bar *bar = bars; bar < bars + count; bar++) {
        lanes = GREATER(lanes, bar->lane + 1);
        left_out -= bar->end - bar->first;
    }
    double step = 1 / ((double)lanes + 0.3);
    html_plot(page, "The CPUs that each rank may run on", (size_t)(LANE_PIXELS / step));
    for (const struct bar *bar = bars; bar < bars + count; bar++)
        draw_bar(
            page, host, &columns, bar,
            (struct html_area){.y = (double)(lanes - 1 - bar->lane) * step, .height = 0.88 * step});
    draw_cores(page, &columns, (struct html_area){.y = 1 - 0.3 * step, .height = 0.3 * step});
    if (left_out)
        html_add(page, "<p class=\"aside\">The picture leaves out %s.</p>\n",
                 html_counted((int64_t)left_out, "rank").s);
}

static void describe_crowding(struct html *page, const struct host *host)
{
    for (size_t first = 0, end; first < host->count; first = end) {
        end = group_end(host, first);
        if (!is_crowded(host, first, end))
            continue;
        struct cpus set = cpus_parse(cpus_of(host->ranks[first]));
        html_add(page, " There %s %s for the %s of %s.", cpus_count(&set) == 1 ? "is" : "are",
                 html_counted(cpus_count(&set), "CPU").s,
                 html_counted(busy_threads(host, first, end), "busy thread").s,
                 bar_name(page, host, first, end));
        return;
    }
}

/* Takes all hosts that are like this one off the list, by emptying them. */
static void draw_layout(struct html *page, struct host *hosts, size_t count, struct host host)
{
    struct buffer names = {0};
    size_t alike = 0;
    for (struct host *other = hosts; other < hosts + count; other++) {
        if (!other->count || other->layout != host.layout)
            continue;
        other->count = 0;
        if (other->ranks != host.ranks && alike++ < MOST_NAMES)
            buffer_item(&names, ", ", other->ranks[0]->host);
    }
    html_add(page, "<div class=\"host\"><h3>%s</h3>\n<p class=\"aside\">%s.", host.ranks[0]->host,
             html_counted((int64_t)host.count, "rank").s);
    describe_crowding(page, &host);
    if (host.machine && host.machine->cpu_quota > 0)
        html_add(page, " The job has a quota of %.2f CPUs here.", host.machine->cpu_quota);
    if (alike)
        html_add(page, " The layout is the same on %s", buffer_text(&names));
    if (alike > MOST_NAMES)
        html_add(page, " and %s", html_counted((int64_t)(alike - MOST_NAMES), "more host").s);
    html_add(page, "%s</p>\n", alike ? "." : "");
    draw_host(page, &host);
    html_add(page, "</div>\n");
    buffer_free(&names);
}

static void draw_layouts(struct html *page, struct host *hosts, size_t count)
{
    size_t drawn = 0, left_out = 0, with_cpus = 0;
    bool any_crowded = false;
    for (size_t i = 0; i < count; i++) {
        any_crowded |= hosts[i].is_crowded;
        with_cpus += hosts[i].count;
    }
    html_add(page, "<p class=\"keys\">");
    html_key(page, "own", "the CPUs that a rank may work on");
    if (any_crowded)
        html_key(page, "crowded", "fewer CPUs than ranks or busy threads");
    html_add(page, "</p>\n");
    for (int crowded = 1; crowded >= 0; crowded--) {
        for (struct host *host = hosts; host < hosts + count; host++) {
            if (!host->count || host->is_crowded != crowded)
                continue;
            if (drawn++ < MOST_LAYOUTS)
                draw_layout(page, hosts, count, *host);
            else
                left_out++;
        }
    }
    if (left_out)
        html_add(page, "<p class=\"aside\">Other layouts, on %s, are not shown.</p>\n",
                 html_counted((int64_t)left_out, "host").s);
    if (with_cpus < page->job->ranks.count)
        html_add(page, "<p class=\"unknown\">The CPUs of %s are unknown.</p>\n",
                 html_counted((int64_t)(page->job->ranks.count - with_cpus), "rank").s);
}

void html_cores(struct html *page)
{
    const struct rank **ranks = html_allocate(page, page->job->ranks.count, sizeof(void *));
    struct host *hosts = html_allocate(page, page->job->ranks.count, sizeof *hosts);
    size_t count = ranks && hosts ? list_hosts(page->job, ranks, hosts) : 0;
    html_section(page, "cores", "Ranks on cores");
    if (count)
        draw_layouts(page, hosts, count);
    else
        html_absent(page, PART_HOSTS, "Unknown: the ranks' CPUs were not recorded.");
    html_section_end(page);
    free(hosts);
    free(ranks);
}
