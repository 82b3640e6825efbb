/* The names of the variables of PRRTE, Open MPI 5's launcher, from `prte_info --all`. */
#include "util/base.h"
#include "util/spawn.h"
#include "util/text.h"
#include "vars/source-ask.h"

#define PREFIX "PRTE_MCA_"

static struct child info = {.captured = true, .seconds = 60};

static int open_prrte(const char *path, char version[24], struct mpit_error *err)
{
    static const char label[] = "PRTE: ";
    info.argv = (const char *[]){path, "--all", NULL};
    if (!spawn_run(&info))
        return FAIL(err, "%s --all failed", path);
    const char *at = strstr(buffer_text(&info.output), label);
    if (at)
        text_part_or_empty(version, 24, at + strlen(label), strcspn(at + strlen(label), " \n"));
    return 0;
}

/* MCA plm: "plm_ssh_agent" (current value: ... */
static void list_prrte(struct report *listing)
{
    for (const char *at = buffer_text(&info.output); (at = strstr(at, " MCA "));) {
        at += strcspn(at, ":\n");
        at += strspn(at, ": ");
        at += starts_with(at, "parameter ") ? strlen("parameter ") : 0;
        if (*at == '"')
            source_row(listing,
                       report_printf(listing, PREFIX "%.*s", (int)strcspn(at + 1, "\"\n"), at + 1),
                       "string");
    }
}

const struct variable_source prrte_source = {
    .name = "PRRTE",
    .role = "prrte",
    .prefix = PREFIX,
    .program = "prte_info",
    .optional_parts = PREFIX "*", /* it does not list all that it reads */
    .open = open_prrte,
    .list = list_prrte,
};
