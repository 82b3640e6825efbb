/* Each host's RDMA ports, and the selected one's counters. */
#include <math.h>

#include "client/placement.h"
#include "fabric/describe.h"
#include "tui/views.h"
#include "util/base.h"

#define OLD_AFTER 5.0 /* seconds beyond the interval */

enum { OWN_ORDER, BY_HOST, BY_SENT = 6, BY_RECEIVED, BY_PACKETS, BY_ERRORS };

/* Rates while the job runs, and totals once it has ended. */
struct traffic {
    double sent, received, packets;
};

static struct traffic traffic_of(const struct scene *scene, const struct port *port)
{
    if (model_is_live(scene->model))
        return (struct traffic){port->sent_rate, port->received_rate, port->packet_rate};
    return (struct traffic){figure_of(port->sent_bytes), figure_of(port->received_bytes),
                            port_packets(port)};
}

static struct order sorted_ports(const struct scene *scene)
{
    const struct cursor *cursor = scene->cursor;
    struct order order = order_begin(scene->job.ports.count);
    FOR_EACH (port, scene->job.ports) {
        struct traffic traffic = traffic_of(scene, port);
        const double figures[MOST_COLUMNS + 1] = {
            [OWN_ORDER] = port->downs > 0 ? 2 : port->errors > 0,
            [BY_SENT] = traffic.sent,
            [BY_RECEIVED] = traffic.received,
            [BY_PACKETS] = traffic.packets,
            [BY_ERRORS] = figure_of(port->errors),
        };
        if (search_finds(cursor->search, port->host) || search_finds(cursor->search, port->device))
            order_add(&order, (size_t)(port - scene->job.ports.rows),
                      cursor->sort == BY_HOST ? port->host : NULL, figures[cursor->sort]);
    }
    order_sort(&order, cursor->reversed);
    return order;
}

static void draw_port(const struct scene *scene, struct grid *grid, const struct port *port)
{
    struct traffic traffic = traffic_of(scene, port);
    bool live = model_is_live(scene->model), at_least = port->at_least && !live;
    grid_text(grid, ROLE_PLAIN, port->host);
    grid_text(grid, ROLE_PLAIN, port_name(port).s);
    grid_text(grid, ROLE_PLAIN, port->link);
    grid_text(grid,
              port->downs > 0               ? ROLE_BAD
              : same(port->state, "active") ? ROLE_GOOD
                                            : ROLE_FAINT,
              port->state);
    grid_text(grid, ROLE_PLAIN, port_speed(port).s);
    grid_text(grid, ROLE_PLAIN, port_total(text_bytes(traffic.sent), at_least).s);
    grid_text(grid, ROLE_PLAIN, port_total(text_bytes(traffic.received), at_least).s);
    grid_text(grid, ROLE_PLAIN, port_total(text_count(traffic.packets), at_least).s);
    grid_text(grid, port->errors > 0 ? ROLE_BAD : ROLE_PLAIN,
              text_count(figure_of(port->errors)).s);
    double used = 8 * fmax(port->sent_rate, port->received_rate) / port->bits_per_second;
    draw_share(grid_cell(grid), live && used >= 0 ? fmin(used, 1) : NAN, ROLE_ACCENT);
}

static struct phrase amount_text(const struct port_counter *counter, double amount)
{
    return same(counter->unit, "bytes") ? text_bytes(amount) : text_count(amount);
}

/* Problem comes first, and then whatever else has moved. */
static double interest_in(const struct port_counter *counter)
{
    if (counter->increase <= 0 && !counter->saturated)
        return counter->kind != NULL;
    return same(counter->kind, "error") ? 4 : same(counter->kind, "congestion") ? 3 : 2;
}

static void draw_counter(struct grid *grid, const struct port_counter *counter)
{
    static const enum role roles[] = {ROLE_FAINT, ROLE_FAINT, ROLE_PLAIN, ROLE_WARNING, ROLE_BAD};
    enum role role = roles[(int)interest_in(counter)];
    bool at_least = counter->saturated || counter->resets > 0;
    grid_text(grid, role, counter->name);
    grid_text(grid, ROLE_FAINT, counter->kind);
    grid_text(grid, role,
              port_total(amount_text(counter, figure_of(counter->increase)), at_least).s);
    grid_text(grid, role, amount_text(counter, counter->rate).s);
    grid_text(grid, ROLE_FAINT, amount_text(counter, figure_of(counter->value)).s);
    struct area cell = grid_cell(grid);
    put(&cell, ROLE_FAINT, "%s", text_or(counter->unit, ""));
    if (at_least)
        put(&cell, ROLE_WARNING, ", %s", counter->saturated ? "saturated" : "was reset");
}

static void draw_counters(const struct scene *scene, struct area area, const struct port *port)
{
    static const struct column columns[] = {
        {"COUNTER", 0, 0, LEFT},
        {"KIND", 10, 76, LEFT},
        {"ROSE BY", 11, 0, RIGHT},
        {"A SECOND", 9, 50, RIGHT},
        {"VALUE", 10, 100, RIGHT},
        {"UNIT", 18, 64, LEFT},
        {0},
    };
    const struct report *all = &scene->job;
    struct order order = order_begin(all->port_counters.count);
    FOR_EACH (counter, all->port_counters) {
        if (counter->port == port->port && same(counter->host, port->host) &&
            same(counter->device, port->device))
            order_add(&order, (size_t)(counter - all->port_counters.rows), NULL,
                      interest_in(counter));
    }
    order_sort(&order, false);
    area = cut_left(&area, 100);
    for (struct grid grid = grid_begin(area, columns, order.count, NULL); grid_next(&grid);)
        draw_counter(&grid, &all->port_counters.rows[order.rows[grid.row].index]);
    free(order.rows);
}

static void draw_details(const struct scene *scene, struct area area, const struct port *port)
{
    draw_rule(&area, "%s of %s: %s, MTU %s, over %s", port_name(port).s, text_or(port->host, "-"),
              port_speed(port).s, text_number(port->mtu).s, text_duration(port->seconds).s);
    FOR_EACH (fabric, scene->job.fabrics) {
        double age = model_job(scene->model)->updated - fabric->time;
        if (same(fabric->host, port->host) && age > scene->ui->interval + OLD_AFTER)
            put_line(&area, ROLE_WARNING, "These figures are %s old.", text_duration(age).s);
    }
    if (scene->job.ports.count <= MOST_DETAILED)
        draw_counters(scene, area, port);
    else
        put_wrapped(&area, ROLE_PLAIN,
                    "Errors in: %s. Congestion in: %s. mpit-log show --json has every counter.",
                    text_or(port->errors_in, "-"), text_or(port->congestion_in, "-"));
}

static void draw_remarks(const struct scene *scene, struct area *area)
{
    struct text_table problems = {0};
    enum style style;
    size_t at = 0;
    FOR_EACH (transport, scene->job.transports) {
        struct buffer text = {0};
        describe_transport(&text, transport, !scene->job.ports.count || area->height > 30);
        put_wrapped(area, ROLE_PLAIN, "Transport %s", buffer_text(&text));
        buffer_free(&text);
    }
    FOR_EACH (note, scene->job.notes) {
        if (fabric_is_warning(note))
            put_wrapped(area, ROLE_WARNING, "%s", text_or(note->text, ""));
    }
    fabric_describe_problems(&problems, &scene->job);
    for (const char *line; (line = text_table_next(&problems, &at, &style));)
        put_wrapped(area, ROLE_PLAIN, "%s", line);
    text_table_free(&problems);
    if (!scene->job.fabrics.count)
        put_line(area, ROLE_FAINT, "Nothing is known about this job's fabric.");
}

void view_fabric(const struct scene *scene, struct area area)
{
    draw_remarks(scene, &area);
    if (!scene->job.ports.count)
        return;
    put_line(&area, ROLE_FAINT, "%s " FABRIC_CAVEAT,
             scene->in_past ? "The latest figures," : "RDMA ports,");
    bool live = model_is_live(scene->model), wide = area.width >= 110;
    const struct column columns[] = {
        {"HOST", wide ? 16 : 0, 0, SORTS},
        {"PORT", wide ? 14 : 9, 0, LEFT},
        {"LINK", 10, 76, LEFT},
        {"STATE", 6, 0, LEFT},
        {"RATE", 9, 92, RIGHT},
        {live ? "SENT/S" : "SENT", live ? 9 : 11, 48, RIGHT | SORTS},
        {live ? "RECV/S" : "RECEIVED", live ? 9 : 11, 58, RIGHT | SORTS},
        {live ? "PKTS/S" : "PACKETS", 8, 0, RIGHT | SORTS},
        {"ERRORS", 7, 66, RIGHT | SORTS},
        {"OF RATE", 0, live ? 110 : INT_MAX, LEFT},
        {0},
    };
    struct order order = sorted_ports(scene);
    struct area pane =
        cut_pane(&area, GREATER(area.height - (int)LESSER(order.count, 1000) - 2, 7));
    for (struct grid grid = grid_begin(area, columns, order.count, scene->cursor);
         grid_next(&grid);)
        draw_port(scene, &grid, &scene->job.ports.rows[order.rows[grid.row].index]);
    if (order.count)
        draw_details(scene, pane,
                     &scene->job.ports.rows[order.rows[scene->cursor->selected].index]);
    free(order.rows);
}
