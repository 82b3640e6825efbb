#include "mpit/backend/alone.h"

#include "launch/alone.h"
#include "mpit/backend/rank.h"
#include "vars/which-mpi.h"

static struct launch_task task;
static bool is_wrong;

static const char *own_launcher(char path[PATH_MAX])
{
    return which_launcher(path, self.front->library_path, &self.plugin, NULL) == 0 ? path : NULL;
}

void alone_prepare(void)
{
    task = launch_task_of_process(self.plugin.library);
}

static void warn(void)
{
    char path[PATH_MAX];
    struct mpit_error fix = {"the launcher that came with it"};
    if (task.launcher->protocol_option)
        error_set(&fix, "%s %s=%s", task.launcher->names, task.launcher->protocol_option,
                  launcher_of_library(self.plugin.library)->protocol);
    else if (own_launcher(path))
        error_set(&fix, "%s", path);
    rank_warn("wrong launcher: the program uses %s, which cannot talk to %s, so each of the %d "
              "processes runs alone as rank 0 of 1; start the job with %s",
              self.plugin.library, launcher_phrase(task.launcher->family, self.plugin.library).s,
              task.count, fix.text);
}

bool alone_check(void)
{
    if (self.size != 1 || !task.launcher)
        return false;
    is_wrong = launch_task_was_meant_as_rank(&task);
    if (is_wrong && task.number == 0)
        warn();
    return true;
}

void alone_describe(struct report *report, struct job *job)
{
    char path[PATH_MAX];
    if (!is_wrong)
        return;
    job->processes = task.count;
    job->started_by = task.launcher->family;
    job->own_launcher = report_text(report, own_launcher(path));
}
