#include "launch/shape.h"

#include <limits.h>
#include <stdio.h>

#include "settings/shell-words.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/launch-plan.h"

/* The argument of this word if it is one of these options, which are joined by commas. */
static const char *argument_of(char **word, const char *options)
{
    char option[32];
    size_t length = strcspn(*word, "=");
    text_part_or_empty(option, sizeof option, *word, length);
    if (!text_in_list(options, option))
        return NULL;
    return (*word)[length] ? *word + length + 1 : word[1];
}

/* Only a command with a single count is understood; the ranks check again in any case. */
int64_t shape_ranks(char **command)
{
    int64_t ranks = 0;
    for (int counts = 0; *command; command++) {
        const char *count = argument_of(command, "-n,-np,--ntasks");
        if (same(*command, ":") || (count && counts++))
            return RANKS_NOT_YET_KNOWN;
        ranks = count ? strtoll(count, NULL, 10) : ranks;
    }
    return ranks > 0 ? ranks : RANKS_NOT_YET_KNOWN;
}

int64_t shape_hosts(const struct report *job)
{
    int64_t hosts = 0;
    FOR_EACH (rank, job->ranks) {
        const struct rank *earlier = rank;
        while (earlier > job->ranks.rows && !same(earlier[-1].host, rank->host))
            earlier--;
        hosts += earlier == job->ranks.rows;
    }
    return hosts;
}

/* 0 if the launcher's options and the batch system do not say. */
static int64_t hosts_asked(char **command)
{
    for (char **word = command; *word; word++) {
        const char *list = argument_of(word, "-H,-host,--host,-hosts");
        const char *nodes =
            argument_of(word, same(basename(*command), "srun") ? "-N,--nodes" : "--nodes");
        int64_t hosts = 1;
        for (const char *at = list; at && (at = strchr(at, ',')); at++)
            hosts++;
        if (list || nodes)
            return list ? hosts : strtoll(nodes, NULL, 10);
        if (argument_of(word, "-f,-hostfile,--hostfile,-machinefile,--machinefile"))
            return 0;
    }
    const char *allocated = getenv("SLURM_JOB_NUM_NODES");
    return allocated                                       ? strtoll(allocated, NULL, 10)
           : getenv("PBS_NODEFILE") || getenv("LSB_HOSTS") ? 0
                                                           : 1;
}

/* A name with no slash was found on PATH, and could be any file of that name. */
static bool is_same_file(const char *then, const char *directory, const char *now)
{
    char joined[2 * PATH_MAX], first[PATH_MAX], second[PATH_MAX];
    if (!strchr(then, '/') || !strchr(now, '/'))
        return same(basename(then), basename(now));
    snprintf(joined, sizeof joined, "%s/%s", *then == '/' ? "" : text_or(directory, "."), then);
    return realpath(joined, first) && realpath(now, second) && same(first, second);
}

/* Where the job's program stands in the command, or 0. An interpreter counts with its script. */
static size_t place_of_program(const struct job *job, char **command)
{
    struct shell program = {.at = text_or(job->command, "")};
    size_t found = 0;
    bool has_words = shell_next(&program) && program.count;
    for (size_t i = 1; has_words && !found && command[i]; i++)
        found = is_same_file(program.rows[0].text, job->directory, command[i]) ? i : 0;
    bool needs_more = found && starts_with(basename(command[found]), "python");
    for (size_t i = 1; needs_more && i < program.count; i++) {
        if (!same(program.rows[i].text, command[found + i]))
            found = 0;
        needs_more = found && *program.rows[i].text == '-';
    }
    shell_free(&program);
    return found;
}

/* Whether the job's launcher had these words first; with none, all of the command and no more. */
static bool began_alike(const struct job *job, char **command, size_t words)
{
    struct buffer line = {0};
    for (size_t i = 0; command[i] && (!words || i < words); i++)
        buffer_shell_word(&line, command[i]);
    buffer_add(&line, " ", words > 0);
    bool alike = job->launcher && line.size &&
                 (words ? starts_with(job->launcher, line.data) : same(job->launcher, line.data));
    buffer_free(&line);
    return alike;
}

bool shape_has_program(const struct job *job, char **command)
{
    char here[PATH_MAX];
    return place_of_program(job, command) ||
           (began_alike(job, command, 0) && realpath(".", here) && same(here, job->directory));
}

bool shape_fits(const struct report *job, char **command, const char *library)
{
    const struct job *row = job->jobs.rows;
    char *launcher[256] = {0};
    size_t place = place_of_program(row, command);
    for (size_t i = 0; command[i] && (!place || i < place) && i + 1 < COUNT_OF(launcher); i++)
        launcher[i] = command[i];
    bool alike = began_alike(row, command, place), in_slurm = getenv("SLURM_JOB_NUM_NODES");
    int64_t ranks = shape_ranks(launcher), hosts = hosts_asked(launcher);
    if (ranks == RANKS_NOT_YET_KNOWN && getenv("SLURM_NTASKS"))
        ranks = strtoll(text_or(getenv("SLURM_NTASKS"), ""), NULL, 10);
    return (library ? row->library_path && is_same_file(row->library_path, NULL, library)
                    : alike) &&
           (ranks > 0 ? ranks == row->ranks : alike) &&
           (LESSER(hosts, row->ranks) == shape_hosts(job) || (alike && !(in_slurm && hosts)));
}
