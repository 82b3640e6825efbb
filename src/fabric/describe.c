#include "fabric/describe.h"

#include <math.h>

#include "util/base.h"

/* An unused port still carries a few packets, of management and of libraries that try it out. */
#define IDLE_PACKETS_PER_SECOND 10.0
#define IDLE_AFTER_SECONDS 5.0
#define IDLE_AFTER_BYTES 0x1p20

enum { MOST_NAMED = 3, MOST_PROBLEMS = 8, MOST_PORTS = 32 };

struct phrase port_name(const struct port *port)
{
    struct phrase made;
    snprintf(made.s, sizeof made.s, "%.64s:%.20s", text_or(port->device, "-"),
             text_number(port->port).s);
    return made;
}

struct phrase port_speed(const struct port *port)
{
    struct phrase made = {"-"};
    if (port->bits_per_second > 0)
        snprintf(made.s, sizeof made.s, "%g Gb/s", port->bits_per_second / 1e9);
    return made;
}

double port_packets(const struct port *port)
{
    return port->sent_packets < 0 || port->received_packets < 0
               ? NAN
               : (double)port->sent_packets + (double)port->received_packets;
}

struct phrase port_total(struct phrase total, bool at_least)
{
    struct phrase made;
    snprintf(made.s, sizeof made.s, "%s%.90s", at_least && !same(total.s, "-") ? ">=" : "",
             total.s);
    return made;
}

/* A list that names its first few items, and counts the rest. */
struct few {
    struct buffer text;
    size_t count;
};

/* True if the caller should now add the item's text. */
static bool few_add(struct few *few)
{
    if (few->count && few->count < MOST_NAMED)
        buffer_printf(&few->text, ", ");
    return few->count++ < MOST_NAMED;
}

static bool few_add_port(struct few *few, const struct port *port)
{
    bool named = few_add(few);
    if (named)
        buffer_printf(&few->text, "%s of %.64s", port_name(port).s, text_or(port->host, "-"));
    return named;
}

static const char *few_text(struct few *few)
{
    if (few->count > MOST_NAMED)
        buffer_printf(&few->text, " and %zu more", few->count - MOST_NAMED);
    return buffer_text(&few->text);
}

static bool spans_hosts(const struct report *job)
{
    const char *first = NULL;
    FOR_EACH (rank, job->ranks) {
        first = text_or(first, rank->host);
        if (rank->host && !same(rank->host, first))
            return true;
    }
    return false;
}

static bool is_idle(const struct port *port)
{
    return same(port->state, "active") && !port->at_least && port->downs <= 0 &&
           port->seconds >= IDLE_AFTER_SECONDS &&
           port_packets(port) < IDLE_PACKETS_PER_SECOND * port->seconds;
}

static void warn_of_idle(struct report *job)
{
    struct few idle = {0};
    double bytes = 0;
    bool others_used = false;
    FOR_EACH (rank, job->ranks)
        bytes += (double)GREATER(rank->bytes, 0);
    FOR_EACH (port, job->ports) {
        if (is_idle(port))
            few_add_port(&idle, port);
        else
            others_used |= same(port->state, "active");
    }
    if (idle.count && bytes >= IDLE_AFTER_BYTES && spans_hosts(job))
        report_note(job, "port-idle",
                    "RDMA is active but idle on %s, though the job spans hosts; %s",
                    few_text(&idle),
                    others_used ? "check which devices the MPI library was given"
                                : "its messages may be going over TCP");
    buffer_free(&idle.text);
}

void fabric_warn(struct report *job)
{
    struct few down = {0}, faulty = {0};
    FOR_EACH (port, job->ports) {
        if (port->downs > 0 && few_add_port(&down, port))
            buffer_printf(&down.text, " (%s time%s, now %.16s)", text_number(port->downs).s,
                          port->downs == 1 ? "" : "s", text_or(port->state, "unknown"));
        if (port->errors > 0 && few_add_port(&faulty, port))
            buffer_printf(&faulty.text, " (%s in %.200s)", text_number(port->errors).s,
                          text_or(port->errors_in, "-"));
    }
    if (down.count)
        report_note(job, "port-down", "RDMA went down during the job on %s", few_text(&down));
    if (faulty.count)
        report_note(job, "port-errors", "RDMA errors rose during the job on %s", few_text(&faulty));
    warn_of_idle(job);
    buffer_free(&down.text);
    buffer_free(&faulty.text);
}

bool fabric_is_warning(const struct note *note)
{
    return starts_with(text_or(note->kind, ""), "port-");
}

void fabric_describe_problems(struct text_table *table, const struct report *job)
{
    struct {
        const char *text;
        struct few hosts;
    } problems[MOST_PROBLEMS + 1] = {[MOST_PROBLEMS] = {.text = "other problems; see --json"}};
    FOR_EACH (fabric, job->fabrics) {
        size_t i = 0;
        if (!fabric->problem)
            continue;
        while (i < MOST_PROBLEMS && problems[i].text && !same(problems[i].text, fabric->problem))
            i++;
        problems[i].text = text_or(problems[i].text, fabric->problem);
        if (few_add(&problems[i].hosts))
            buffer_printf(&problems[i].hosts.text, "%.64s", text_or(fabric->host, "-"));
    }
    for (size_t i = 0; i <= MOST_PROBLEMS && problems[i].hosts.count; i++) {
        text_table_line(table, STYLE_PLAIN, "Fabric of %s: %s", few_text(&problems[i].hosts),
                        problems[i].text);
        buffer_free(&problems[i].hosts.text);
    }
}

static void describe_port(struct text_table *table, const struct port *port)
{
    text_table_cellf(table, "%.64s", text_or(port->host, "-"));
    text_table_cell(table, port_name(port).s);
    text_table_cell(table, port->link);
    text_table_cell(table, port->state);
    text_table_cell(table, port_speed(port).s);
    text_table_cell(table, text_number(port->mtu).s);
    text_table_cell(table, port_total(text_bytes((double)port->sent_bytes), port->at_least).s);
    text_table_cell(table, port_total(text_bytes((double)port->received_bytes), port->at_least).s);
    text_table_cell(table, port_total(text_count(port_packets(port)), port->at_least).s);
    text_table_cell(table, text_number(port->errors).s);
    text_table_cell(table, text_duration(port->seconds).s);
    text_table_cell(table, port->congestion_in);
}

void fabric_describe(struct text_table *table, const struct report *job)
{
    if (job->fabrics.count)
        text_table_gap(table);
    if (job->ports.count) {
        text_table_line(table, STYLE_HEADING, "RDMA ports, " FABRIC_CAVEAT);
        text_table_columns(
            table,
            "HOST|PORT|LINK|STATE|>RATE|>MTU|>SENT|>RECEIVED|>PACKETS|>ERRORS|>OVER|CONGESTION");
        for (size_t i = 0; i < LESSER(job->ports.count, MOST_PORTS); i++)
            describe_port(table, &job->ports.rows[i]);
        text_table_end_columns(table);
    }
    if (job->ports.count > MOST_PORTS)
        text_table_line(table, STYLE_PLAIN, "and %zu more ports; --json has them all",
                        job->ports.count - MOST_PORTS);
    fabric_describe_problems(table, job);
}
