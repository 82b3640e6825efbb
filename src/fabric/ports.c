#include "fabric/ports.h"

#include <dlfcn.h>
#include <math.h>
#include <unistd.h>

#include "util/base.h"
#include "util/paths.h"
#include "util/text.h"

enum { MOST_PORTS = 32, MOST_COUNTERS = 160, LONGEST_NAME = 63 };

struct tracked_counter {
    char name[LONGEST_NAME + 1];
    struct mpit_counter last; /* its value is the last that could be read, at `read` */
    int64_t read;
    int64_t increase, resets;
    double rate;
};

struct tracked_port {
    char device[LONGEST_NAME + 1];
    struct mpit_port last;
    int64_t first_read, read;
    bool was_active; /* when its state was last known */
    int64_t falls;   /* from active, as seen from here */
    struct {
        struct tracked_counter rows[MOST_COUNTERS];
        size_t count;
    } counters;
};

static const struct mpit_fabric *load_plugin(struct mpit_error *why)
{
    char path[PATH_MAX];
    if (path_in_tree(path, "lib/mpit/fabric/verbs.so", why) < 0)
        return NULL;
    if (access(path, F_OK) < 0) {
        error_set(why, "this mpit was built without libibverbs (see WITH_VERBS)");
        return NULL;
    }
    void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct mpit_fabric *plugin = object ? dlsym(object, "mpit_fabric") : NULL;
    if (!object)
        error_set(why, "no usable libibverbs: %s", dlerror());
    else if (!plugin || plugin->abi != MPIT_FABRIC_ABI)
        error_set(why, "%s belongs to another version of mpit", path);
    else
        return plugin;
    return NULL;
}

static struct tracked_port *find_port(struct ports *ports, const struct mpit_port *seen)
{
    FOR_EACH (port, ports->tracked) {
        if (same(port->device, seen->device) && port->last.number == seen->number)
            return port;
    }
    if (!ports->tracked.rows)
        ports->tracked.rows = calloc(MOST_PORTS, sizeof *ports->tracked.rows);
    if (!ports->tracked.rows || ports->tracked.count == MOST_PORTS) {
        error_set(&ports->problem, "only the first %zu ports are read", ports->tracked.count);
        return NULL;
    }
    struct tracked_port *port = &ports->tracked.rows[ports->tracked.count++];
    text_copy_or_empty(port->device, sizeof port->device, seen->device);
    port->first_read = ports->now;
    return port;
}

static void set_state(struct tracked_port *port, const char *state)
{
    port->last.state = state;
    if (!state)
        return;
    port->falls += port->was_active && !same(state, "active");
    port->was_active = same(state, "active");
}

static void take_port(void *context, const struct mpit_port *seen)
{
    struct ports *ports = context;
    struct tracked_port *port = ports->current = find_port(ports, seen);
    if (!port)
        return;
    set_state(port, seen->state);
    port->last = *seen;
    port->read = ports->now;
}

static struct tracked_counter *find_counter(struct tracked_port *port, const char *name)
{
    FOR_EACH (counter, port->counters) {
        if (same(counter->name, name))
            return counter;
    }
    if (port->counters.count == MOST_COUNTERS || strlen(name) > LONGEST_NAME)
        return NULL;
    struct tracked_counter *counter = &port->counters.rows[port->counters.count++];
    *counter = (struct tracked_counter){.last.value = -1, .increase = UNKNOWN};
    text_copy_or_empty(counter->name, sizeof counter->name, name);
    return counter;
}

/* Of two that may be unknown. */
static int64_t sum_of(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? GREATER(a, b) : a + LESSER(b, INT64_MAX - a);
}

/* These counters do not wrap. One that falls was reset, and has counted up from 0 since. */
static void take_counter(void *context, const struct mpit_counter *seen)
{
    struct ports *ports = context;
    struct tracked_counter *counter =
        ports->current ? find_counter(ports->current, seen->name) : NULL;
    if (!counter || counter->read == ports->now)
        return;
    struct mpit_counter before = counter->last;
    counter->last = *seen;
    counter->rate = NAN;
    if (seen->value < 0) {
        counter->last.value = before.value;
        return;
    }
    if (before.value >= 0 && seen->meaning != MPIT_MEANS_UNKNOWN) {
        bool reset = seen->value < before.value;
        int64_t growth = seen->value - (reset ? 0 : before.value);
        counter->resets += reset;
        if (growth || !seen->saturated)
            counter->increase = sum_of(counter->increase, growth);
        if (!reset && !seen->saturated)
            counter->rate = (double)growth / seconds_of(ports->now - counter->read);
    }
    counter->read = ports->now;
}

static void take_problem(void *context, const char *text)
{
    struct ports *ports = context;
    if (!*ports->problem.text)
        error_set(&ports->problem, "%s", text);
}

static const char *kind_of(enum mpit_meaning meaning)
{
    if (meaning == MPIT_MEANS_CONGESTION)
        return "congestion";
    if (meaning == MPIT_MEANS_ERROR || meaning == MPIT_MEANS_LINK_DOWN)
        return "error";
    return meaning == MPIT_MEANS_UNKNOWN ? NULL : "traffic";
}

static struct port_counter counter_row(const struct ports *ports, const struct port *port,
                                       const struct tracked_counter *counter)
{
    bool fresh = counter->read == ports->now;
    return (struct port_counter){
        .host = port->host,
        .device = port->device,
        .port = port->port,
        .name = counter->name,
        .kind = kind_of(counter->last.meaning),
        .unit = counter->last.unit,
        .value = fresh ? counter->last.value : UNKNOWN,
        .increase = counter->increase,
        .rate = fresh ? counter->rate : NAN,
        .saturated = counter->last.saturated,
        .resets = counter->resets,
    };
}

/* A driver may count the same traffic twice, so the first counter that has a figure gives it. */
static void take_traffic(struct port *port, int64_t *total, double *rate,
                         const struct port_counter *counter)
{
    if (*total != UNKNOWN)
        return;
    *total = counter->increase;
    *rate = counter->rate;
    port->at_least |= counter->saturated || counter->resets;
}

static void add_name(struct report *report, const char **list, const struct port_counter *counter)
{
    if (counter->increase > 0)
        *list =
            report_printf(report, "%s%s%s", text_or(*list, ""), *list ? "," : "", counter->name);
}

static void report_counters(const struct ports *ports, const struct tracked_port *tracked,
                            struct port *port, struct report *report)
{
    double sent_rate = NAN, received_rate = NAN;
    FOR_EACH (counter, tracked->counters) {
        struct port_counter row = counter_row(ports, port, counter);
        report_add_copy(report, TABLE_port_counters, &row);
        switch (counter->last.meaning) {
        case MPIT_MEANS_SENT_BYTES:
            take_traffic(port, &port->sent_bytes, &port->sent_rate, &row);
            break;
        case MPIT_MEANS_RECEIVED_BYTES:
            take_traffic(port, &port->received_bytes, &port->received_rate, &row);
            break;
        case MPIT_MEANS_SENT_PACKETS:
            take_traffic(port, &port->sent_packets, &sent_rate, &row);
            break;
        case MPIT_MEANS_RECEIVED_PACKETS:
            take_traffic(port, &port->received_packets, &received_rate, &row);
            break;
        case MPIT_MEANS_LINK_DOWN: /* it also counts a fall between two readings */
            port->downs = GREATER(port->downs, row.increase);
            break;
        case MPIT_MEANS_ERROR:
            port->errors = sum_of(port->errors, row.increase);
            add_name(report, &port->errors_in, &row);
            break;
        case MPIT_MEANS_CONGESTION:
            add_name(report, &port->congestion_in, &row);
            break;
        default:
            break;
        }
    }
    port->packet_rate = sent_rate + received_rate;
}

static void report_port(const struct ports *ports, const struct tracked_port *tracked,
                        const char *host, struct report *report)
{
    struct port *port = REPORT_ADD(report, ports);
    port->host = host;
    port->device = report_text(report, tracked->device);
    port->port = tracked->last.number;
    port->link = tracked->last.link;
    port->state = tracked->last.state;
    if (tracked->last.bits_per_second > 0)
        port->bits_per_second = tracked->last.bits_per_second;
    if (tracked->last.mtu > 0)
        port->mtu = tracked->last.mtu;
    port->seconds = seconds_of(tracked->read - tracked->first_read);
    port->downs = tracked->falls;
    report_counters(ports, tracked, port, report);
}

void ports_read(struct ports *ports, const char *host, struct report *report)
{
    *ports->problem.text = '\0';
    if (!ports->plugin)
        ports->plugin = load_plugin(&ports->problem);
    ports->now = clock_ns();
    if (ports->plugin)
        ports->plugin->read(
            &(struct mpit_fabric_sink){take_port, take_counter, take_problem, ports});

    host = report_text(report, host);
    const char *problem = *ports->problem.text ? report_text(report, ports->problem.text) : NULL;
    *REPORT_ADD(report, fabrics) = (struct fabric){host, clock_wall(), problem};
    FOR_EACH (port, ports->tracked) {
        if (port->read != ports->now)
            set_state(port, "gone");
        report_port(ports, port, host, report);
    }
}

void ports_free(struct ports *ports)
{
    free(ports->tracked.rows);
    *ports = (struct ports){0};
}
