/* The fabric's rows in words, and the warnings that follow from them. */
#ifndef MPIT_FABRIC_DESCRIBE_H
#define MPIT_FABRIC_DESCRIBE_H

#include "model/report.h"
#include "util/text-table.h"
#include "util/text.h"

#define FABRIC_CAVEAT "per node, not per job: all that uses a port is counted"

/* Adds notes of the kinds port-idle, port-down and port-errors, at most one of each, to a report
 * of PART_COUNTERS and PART_FABRIC. */
void fabric_warn(struct report *job);
bool fabric_is_warning(const struct note *note);
/* One line for each reason that hosts lack ports, or facts about them. */
void fabric_describe_problems(struct text_table *table, const struct report *job);
/* The ports' totals, and those lines. Nothing if the report has no such rows. */
void fabric_describe(struct text_table *table, const struct report *job);

/* "mlx5_0:1" */
struct phrase port_name(const struct port *port);
/* "100 Gb/s" */
struct phrase port_speed(const struct port *port);
/* Packets both ways, or NAN. */
double port_packets(const struct port *port);
/* A total, after ">=" if it is only a lower bound. */
struct phrase port_total(struct phrase total, bool at_least);

#endif
