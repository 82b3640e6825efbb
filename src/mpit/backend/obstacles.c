#include "mpit/backend/obstacles.h"

#include "mpit/backend/channel.h"
#include "vars/variable.h"

static bool twins_differ(const struct report *report, char *why, size_t room)
{
    if (!self.plugin.ops->twins_differ)
        return false;
    struct mpit_setting *values = calloc(report->variables.count + 1, sizeof *values), *at = values;
    if (!values)
        return true;
    FOR_EACH (variable, report->variables)
        *at++ = (struct mpit_setting){.name = variable->name, .value = variable->value};
    bool differ = self.plugin.ops->twins_differ(values, why, room);
    free(values);
    return differ;
}

void obstacles_find(struct report *report)
{
    enum { SURVIVES_FAULTS = 1, TWINS_DIFFER = 2 };
    char why[400] = "another rank's library has parts that mpit's copy of a communicator may lack";
    const struct variable *tolerance = variable_find(report, self.plugin.ops->fault_tolerance);
    int found = (tolerance && same(tolerance->value, "1") ? SURVIVES_FAULTS : 0) |
                (twins_differ(report, why, sizeof why) ? TWINS_DIFFER : 0);
    if (self.channel == MPI_COMM_NULL)
        return;
    LIBRARY(Allreduce)(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_BOR, self.channel);
    self.twins_differ = found & TWINS_DIFFER;
    if (found & SURVIVES_FAULTS) {
        /* Any later message of ours could wait for a rank that has died. */
        channel_close();
        report_note(report, NOTE_NO_CHANGES,
                    "settings cannot be changed while this job runs: it uses fault tolerance "
                    "(%s), and a change could leave ranks waiting for one that has failed",
                    self.plugin.ops->fault_tolerance);
    } else if (self.twins_differ) {
        report_note(report, NOTE_NO_TWINS,
                    "blocking collectives cannot be switched safely while this job runs: %s", why);
    }
}
