#include "fabric/ports.h"

#include <math.h>

#include "unit.h"

/* What the stand-in for the verbs plugin reports. A port with no state has gone. */
static struct adapter {
    const char *state, *problem;
    int64_t sent, errors;
    bool saturated;
} adapter;

static void read_adapter(const struct mpit_fabric_sink *sink)
{
    if (adapter.problem)
        sink->problem(sink->context, adapter.problem);
    if (!adapter.state)
        return;
    const struct mpit_counter counters[] = {
        {"sent", MPIT_MEANS_SENT_BYTES, "bytes", adapter.sent, adapter.saturated},
        {"sent_again", MPIT_MEANS_SENT_BYTES, "bytes", adapter.sent, adapter.saturated},
        {"symbol_error", MPIT_MEANS_ERROR, "events", adapter.errors, false}};
    sink->port(sink->context,
               &(struct mpit_port){.device = "ib", .number = 1, .state = adapter.state});
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        sink->counter(sink->context, &counters[i]);
}

static struct ports ports;
static struct report report;

static const struct port *read_as(struct adapter now)
{
    static const struct mpit_fabric plugin = {MPIT_FABRIC_ABI, read_adapter};
    adapter = now;
    ports.plugin = &plugin;
    report_free(&report);
    ports_read(&ports, "node", &report);
    return report.ports.rows;
}

static void totals_start_at_the_first_reading(void)
{
    ports_free(&ports);
    const struct port *port =
        read_as((struct adapter){.state = "active", .sent = 1000, .errors = 7});
    CU_ASSERT(port->sent_bytes == UNKNOWN && port->errors == UNKNOWN && isnan(port->sent_rate));
    port = read_as((struct adapter){.state = "active", .sent = 1500, .errors = 9});
    CU_ASSERT(port->sent_bytes == 500 && port->sent_rate > 0 && !port->at_least);
    CU_ASSERT(port->errors == 2 && port->received_bytes == UNKNOWN && port->mtu == UNKNOWN);
    ASSERT_TEXT(port->errors_in, "symbol_error");
}

static void a_reset_makes_the_total_a_lower_bound(void)
{
    ports_free(&ports);
    read_as((struct adapter){.state = "active", .sent = 1000});
    const struct port *port = read_as((struct adapter){.state = "active", .sent = 30});
    CU_ASSERT(port->sent_bytes == 30 && port->at_least && isnan(port->sent_rate));
}

static void a_full_counter_is_not_an_idle_port(void)
{
    const struct adapter full = {.state = "active", .sent = UINT32_MAX, .saturated = true};
    ports_free(&ports);
    read_as(full);
    const struct port *port = read_as(full);
    CU_ASSERT(port->sent_bytes == UNKNOWN && port->at_least && isnan(port->sent_rate));
}

static void a_failed_read_is_not_a_reset(void)
{
    ports_free(&ports);
    read_as((struct adapter){.state = "active", .sent = 1000});
    read_as((struct adapter){.state = "active", .sent = -1});
    CU_ASSERT_EQUAL(report.port_counters.rows[0].value, UNKNOWN);
    const struct port *port = read_as((struct adapter){.state = "active", .sent = 1200});
    CU_ASSERT(port->sent_bytes == 200 && !port->at_least);
}

static void each_fall_from_active_counts_once(void)
{
    const char *const states[] = {"down", "active", "down", "init", "active"};
    ports_free(&ports);
    for (size_t i = 0; i < COUNT_OF(states); i++)
        read_as((struct adapter){.state = states[i]});
    const struct port *port = read_as((struct adapter){.problem = "no devices"});
    CU_ASSERT_EQUAL(port->downs, 2);
    ASSERT_TEXT(port->state, "gone");
    ASSERT_TEXT(report.fabrics.rows->problem, "no devices");
}

SUITE("ports", TEST(totals_start_at_the_first_reading), TEST(a_reset_makes_the_total_a_lower_bound),
      TEST(a_full_counter_is_not_an_idle_port), TEST(a_failed_read_is_not_a_reset),
      TEST(each_fall_from_active_counts_once))
