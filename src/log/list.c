/* mpit-log list */
#include "client/describe.h"
#include "log/log.h"
#include "log/search.h"
#include "model/json.h"

static void print_table(const struct search *search, const struct filter *filter)
{
    struct text_table table = {0};
    describe_jobs(&table, &search->found);
    if (search->unseen)
        text_table_line(&table, STYLE_PLAIN,
                        filter_is_empty(filter)
                            ? "and %zu older jobs; --limit 0 lists them all"
                            : "%zu older jobs were not searched; --limit 0 searches all",
                        search->unseen);
    text_table_print(&table, stdout);
}

int log_list(const struct filter *filter, size_t limit, bool json)
{
    struct search search;
    struct mpit_error err;
    int status = EXIT_DONE;
    if (search_logs(&search, filter, limit, &err) < 0)
        status = command_fail("%s", err.text);
    else if (json)
        json_print(json_rows(&search.found, TABLE_jobs), false);
    else if (search.list.count)
        print_table(&search, filter);
    else if (search.logs > search.unreadable)
        printf("None of the %zu jobs matches.\n", search.logs - search.unreadable);
    else if (search.logs)
        puts("No log could be read.");
    else
        puts("No job has been logged yet. Start one with: mpit-run -- mpirun ...");
    search_free(&search);
    return status;
}
