/* A job of four ranks on a made-up library, as its daemon would know it. */
#ifndef MPIT_T_PLANNING_H
#define MPIT_T_PLANNING_H

#include "daemon/record.h"
#include "unit.h"

static const struct mpit_algorithm algorithms[] = {
    {.name = "x_%_algorithm", .route = MPIT_ROUTE_TWIN, .needs = {{"x_use_rules", "1"}}},
    {.name = "x_%_in_call", .route = MPIT_ROUTE_CALL},
    {0}};
static const struct mpit_parameter parameters[] = {
    {"x_%_fanout", NULL, MPIT_ROUTE_TWIN, "chain", 1, 32}, {0}};
static const struct mpit_restriction restrictions[] = {
    {"x_bcast_algorithm", NULL, "broken", MPIT_NEVER, "gives wrong results"},
    {"x_bcast_algorithm", NULL, "pair", MPIT_TWO_RANKS, NULL},
    {0}};
static const struct mpit_plugin library = {.abi = MPIT_PLUGIN_ABI,
                                           .size = sizeof library,
                                           .algorithms = algorithms,
                                           .parameters = parameters,
                                           .restrictions = restrictions};

static struct page page;
static struct handshake handshake;
static struct host host = {
    .handshake = &handshake, .members = &(struct member){.page = &page}, .count = 1};
static struct record record = {.host = &host, .plugin = {&library, "X", "1.0"}};
static struct report comms;

static void add_variable(const char *name, const char *choices, const char *effect)
{
    *REPORT_ADD(&record.known, variables) = (struct variable){.name = name,
                                                              .type = "int",
                                                              .count = 1,
                                                              .value = "0",
                                                              .choices = choices,
                                                              .scope = "all",
                                                              .effect = effect};
}

static void start_job(void)
{
    static const char choices[] = "0=auto,1=linear,2=chain,3=pair,4=broken";
    report_free(&record.known);
    report_free(&comms);
    handshake.verdict = HANDSHAKE_COMPLETE;
    page.order_change = 0;
    REPORT_ADD(&record.known, jobs)->ranks = 4;
    add_variable("x_alltoallv_algorithm", choices, "live");
    add_variable("x_bcast_algorithm", choices, "live");
    add_variable("x_bcast_fanout", NULL, "live");
    add_variable("x_buffer_size", NULL, "before-init");
    add_variable("x_mystery", NULL, "unknown");
    add_variable("x_polling", NULL, "live");
    add_variable("x_reduce_in_call", choices, "live");
    add_variable("x_use_rules", NULL, "before-init");
    add_variable("x_version", NULL, "constant");
    *REPORT_ADD(&comms, comms) = (struct comm){.id = "world", .size = 4, .switchable = true};
    *REPORT_ADD(&comms, comms) =
        (struct comm){.id = "0a0a0a0a0a", .name = "rows", .size = 2, .switchable = true};
}

#define ASSERT_SAYS(text, part) ASSERT_TEXT(strstr(text_or(text, ""), part) ? (part) : (text), part)

#endif
