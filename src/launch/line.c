#include "launch/line.h"

#include <stdio.h>
#include <unistd.h>

#include "launch/batch.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/launch-plan.h"
#include "vars/which-mpi.h"

/* Commands that run the rest of their line. Only the options whose values could be taken for a
 * program need to be named. */
static const struct launcher wrapper = {
    .names =
        "chrt,env,flock,ionice,nice,nohup,numactl,perf,salloc,setsid,stdbuf,taskset,time,timeout",
    .options[OPTION_VALUE] = "u,unset,C,chdir,o,output",
};

char **launch_skip_wrapper(char **word)
{
    char path[PATH_MAX];
    if (!*word || !text_in_list(wrapper.names, basename(*word)))
        return word;
    const char *name = basename(*word++);
    word += *word && same(name, "perf"); /* its subcommand */
    struct launch_line line = {.launcher = same(name, "salloc") ? &launcher_srun : &wrapper,
                               .find_program = which_program};
    bool has_cpus = false;
    FOR_EACH_OPTION (option, &line, word) {
        has_cpus |= same(name, "taskset") && option.value;
        word = option.end;
    }
    word += same(*word, "--");
    while (same(name, "env") && *word && strchr(*word, '='))
        word++;
    /* A time, mask, priority or file, unless it was taken for the value of the option before it. */
    return word + (*word && text_in_list("chrt,flock,taskset,timeout", name) && !has_cpus &&
                   !which_program(path, *word));
}

bool launch_wrapper_binds(char **word, char **end)
{
    bool binds = same(basename(*word), "taskset");
    for (char **at = word + 1; same(basename(*word), "numactl") && at < end; at++)
        binds |= starts_with(*at, "-C") || starts_with(*at, "--physcpubind");
    return binds;
}

char **launch_skip_wrappers(char **word)
{
    for (char **next; (next = launch_skip_wrapper(word)) != word;)
        word = next;
    return word;
}

char **launch_words(struct report *keep, const char *line)
{
    struct buffer words = {0}, word = {0};
    for (bool quoted = false;; line++) {
        if (!*line || (*line == ' ' && !quoted)) {
            const char *kept = report_text(keep, word.size ? word.data : "");
            buffer_add(&words, &kept, sizeof kept);
            word.size = 0;
            if (!*line)
                break;
        } else if (*line == '\'') {
            quoted = !quoted;
        } else {
            line += *line == '\\' && !quoted && line[1];
            buffer_add(&word, line, 1);
        }
    }
    buffer_free(&word);
    buffer_add(&words, &(char *){NULL}, sizeof(char *));
    if (words.failed)
        buffer_free(&words);
    return (char **)words.data;
}

static bool is_its_folder(const struct launcher *launcher, const char *folder)
{
    char path[PATH_MAX + 32];
    if (launcher->installed_in)
        return strstr(folder, launcher->installed_in);
    snprintf(path, sizeof path, "%s/%s", folder, launcher->beside);
    return access(path, X_OK) == 0;
}

/* mpirun is often a link to one launcher of several. Some have a file of that name, and only its
 * folder tells whose it is. */
static const struct launcher *identify(const char *program, char folder[PATH_MAX])
{
    char path[PATH_MAX];
    if (!which_program(path, program) || !realpath(path, folder))
        return NULL;
    char *name = strrchr(folder, '/');
    *name++ = '\0';
    for (const struct launcher *const *each = launchers; *each; each++) {
        const struct launcher *launcher = *each;
        if (text_in_list(launcher->names, name) || same(launcher->real_name, name) ||
            text_in_list(launcher->names, basename(program)) ||
            (text_in_list(launcher->shared_names, name) && is_its_folder(launcher, folder)))
            return launcher;
    }
    return NULL;
}

const struct launcher *launcher_at(const char *program)
{
    char folder[PATH_MAX];
    return identify(program, folder);
}

struct launch_line launch_line_of(char **command)
{
    struct launch_line line = {.find_program = which_program};
    const struct launcher *named;
    char **word = launch_skip_wrappers(command);
    if (!*word)
        return line;
    line.launcher = identify(*word, line.folder);
    if (line.launcher && line.launcher->subcommand && !same(*++word, line.launcher->subcommand))
        line.launcher = NULL;
    else if (line.launcher || launcher_by_name(*word, NULL, &named))
        line.options = word + 1;
    return line;
}

static const struct launcher *usual_launcher(const struct report *job)
{
    for (const struct launcher *const *each = launchers; *each; each++) {
        if (same((*each)->library, text_or(job->jobs.rows->library, "")))
            return *each;
    }
    return launcher_of_library(job->jobs.rows->library);
}

struct launch_line launch_line_of_job(const struct report *job, char **command)
{
    struct launch_line line = {0};
    char **word = launch_skip_wrappers(command);
    if (*word && launcher_by_name(*word, word[1], &line.launcher))
        line.options = word + 1 + (line.launcher && line.launcher->subcommand);
    if (line.options && !line.launcher && **word == '/')
        line.launcher = launcher_at(*word);
    if (!line.launcher || line.launcher == &launcher_hydra) {
        const struct launcher *shown = usual_launcher(job);
        line.launcher = !line.launcher || shown->base == line.launcher ? shown : line.launcher;
    }
    return line;
}

/* Only a line with a single count is understood; the ranks check again in any case. */
int64_t launch_line_ranks(const struct launch_line *line)
{
    int64_t ranks = 0, counts = 0;
    FOR_EACH_OPTION (option, line, line->options) {
        if (option.role == OPTION_RANKS && option.value && !counts++)
            ranks = strtoll(option.value, NULL, 10);
    }
    return ranks > 0 && counts == 1 && !launch_next_program(line, line->options)
               ? ranks
               : RANKS_NOT_YET_KNOWN;
}

int64_t launch_line_hosts(const struct launch_line *line)
{
    FOR_EACH_OPTION (option, line, line->options) {
        if (option.role == OPTION_HOST_FILE)
            return 0;
        if (option.role == OPTION_HOST_COUNT && option.value)
            return strtoll(option.value, NULL, 10);
        if (option.role == OPTION_HOST_LIST && option.value) {
            int64_t hosts = 1;
            for (const char *at = option.value; (at = strchr(at, ',')); at++)
                hosts++;
            return hosts;
        }
    }
    return batch_hosts() ? batch_hosts() : batch_hides_hosts() ? 0 : 1;
}

/* This goes by names alone, since the line may be that of another host or day. */
void launch_binding_words(struct buffer *out, char **command)
{
    struct launch_line line = {0};
    for (char **word = command; word && *word; word++) {
        bool binds = text_in_list("taskset,numactl,hwloc-bind,likwid-pin", basename(*word));
        if (binds)
            buffer_shell_word(out, basename(*word));
        while (binds && word[1] && strchr("-0123456789", *word[1]))
            buffer_shell_word(out, *++word);
        if (binds || !(launcher_by_name(*word, word[1], &line.launcher) || same(*word, ":")))
            continue;
        word += line.launcher && line.launcher->subcommand;
        FOR_EACH_OPTION (option, &line, word + 1) {
            for (char **each = option.word; option.role == OPTION_BINDING && each < option.end;
                 each++)
                buffer_shell_word(out, *each);
            word = option.end - 1;
        }
    }
}
