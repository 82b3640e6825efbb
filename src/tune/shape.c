#include "tune/shape.h"

#include <limits.h>
#include <stdio.h>

#include "launch/batch.h"
#include "launch/line.h"
#include "settings/shell-words.h"
#include "util/base.h"
#include "util/buffer.h"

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

bool shape_fits(const struct job *row, int64_t job_hosts, char **command, const char *library)
{
    struct launch_line line = launch_line_of(command);
    bool alike = began_alike(row, command, place_of_program(row, command));
    int64_t ranks = launch_line_ranks(&line), hosts = launch_line_hosts(&line);
    ranks = ranks > 0 ? ranks : batch_ranks();
    return (library ? row->library_path && is_same_file(row->library_path, NULL, library)
                    : alike) &&
           (ranks > 0 ? ranks == row->ranks : alike) &&
           (LESSER(hosts, row->ranks) == job_hosts || (alike && !(batch_hosts() && hosts)));
}
