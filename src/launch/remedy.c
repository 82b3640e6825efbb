#include "launch/remedy.h"

#include <inttypes.h>

#include "launch/line.h"
#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

#define MCA_PREFIX "OMPI_MCA_"
#define ENV_LIST "mca_base_env_list" /* beside which Open MPI refuses -x */

struct wanted {
    const char *name, *value; /* no value to unset it */
    bool only_if_set;         /* nothing is known to set it, so the line need not unset it */
    bool settled;             /* by the words of the line so far */
};

struct fixing {
    struct report *job;
    char **command;
    struct launch_line line;
    const struct launcher *to; /* the new line's launcher */
    const char *program;       /* its command, if that changes */
    const char *protocol;
    bool binds, has_env_list;
    const char *binding; /* the options that do, joined by spaces */
    struct {
        struct wanted *rows;
        size_t count;
    } variables;
    struct buffer room; /* for those */
    struct buffer words;
};

static void add(struct fixing *fixing, const char *word)
{
    buffer_add(&fixing->words, &word, sizeof word);
}

static void add_all(struct fixing *fixing, char **word, char **end)
{
    for (; word < end; word++)
        add(fixing, *word);
}

static struct wanted *variable_named(struct fixing *fixing, const char *name, size_t length)
{
    FOR_EACH (variable, fixing->variables) {
        if (strlen(variable->name) == length && strncmp(variable->name, name, length) == 0)
            return variable;
    }
    return NULL;
}

static void want_variable(struct fixing *fixing, struct wanted wanted)
{
    if (!variable_named(fixing, wanted.name, strlen(wanted.name)))
        buffer_add(&fixing->room, &wanted, sizeof wanted);
    fixing->variables.rows = (struct wanted *)fixing->room.data;
    fixing->variables.count = fixing->room.size / sizeof wanted;
}

/* Whether NAME or NAME=VALUE is about a variable that changes, and so must leave the line. */
static bool drops(struct fixing *fixing, const char *item)
{
    struct wanted *variable = variable_named(fixing, item, strcspn(item, "="));
    if (variable && !variable->value && strchr(item, '='))
        variable->settled = true;
    return variable;
}

static const char *pair_of(struct fixing *fixing, const struct launch_option *option)
{
    const char *prefix = option->role == OPTION_MCA ? MCA_PREFIX : "";
    if (option->key)
        return report_printf(fixing->job, "%s%s=%s", prefix, option->key,
                             text_or(option->value, ""));
    return text_or(option->value, "");
}

static bool carries_variable(const struct launch_option *option)
{
    return option->role == OPTION_ENV || option->role == OPTION_ENV_PAIR ||
           option->role == OPTION_MCA;
}

static bool job_has_variable(const struct report *job, const char *name)
{
    FOR_EACH (variable, job->environment) {
        if (same(variable->name, name) && variable->value && !variable->by_launcher)
            return true;
    }
    return false;
}

/* False if the launcher has no option for it. */
static bool add_variable(struct fixing *fixing, const char *name, const char *value)
{
    const char *option = launcher_base(fixing->to)->env_option;
    if (!option)
        return false;
    if (launcher_base(fixing->to)->options[OPTION_MCA] && starts_with(name, MCA_PREFIX)) {
        add(fixing, "--mca");
        add(fixing, name + strlen(MCA_PREFIX));
        add(fixing, value);
    } else if (text_in_list(launcher_base(fixing->to)->options[OPTION_ENV_PAIR], option + 1)) {
        add(fixing, option);
        add(fixing, name);
        add(fixing, value);
    } else if (fixing->has_env_list) {
        return false;
    } else {
        add(fixing, option);
        add(fixing, report_printf(fixing->job, "%s=%s", name, value));
    }
    return true;
}

static void add_new_options(struct fixing *fixing, bool first_program)
{
    const struct launcher *to = launcher_base(fixing->to);
    if (first_program && fixing->protocol)
        add(fixing, report_printf(fixing->job, "%s=%s", to->protocol_option, fixing->protocol));
    for (const char *at = first_program ? fixing->binding : NULL; at && *at;) {
        int length = (int)strcspn(at, " ");
        add(fixing, report_printf(fixing->job, "%.*s", length, at));
        at += length + !!at[length];
    }
    bool per_program = to->env_option && text_in_list(to->per_program, to->env_option + 1);
    FOR_EACH (variable, fixing->variables) {
        bool again = per_program && !starts_with(variable->name, MCA_PREFIX);
        if (variable->value && (first_program || again) &&
            add_variable(fixing, variable->name, variable->value))
            variable->settled = true;
    }
}

/* A list such as srun's --export keeps back what it does not name, so it gets the new names. */
static const char *edited_list(struct fixing *fixing, const char *old, const char *delimiter)
{
    struct buffer list = {0};
    for (const char *at = old; *at;) {
        int length = (int)strcspn(at, delimiter);
        const char *item = report_printf(fixing->job, "%.*s", length, at);
        if (!drops(fixing, item) && strcasecmp(item, "NONE") != 0)
            buffer_item(&list, delimiter, item);
        at += length + !!at[length];
    }
    bool all = text_in_list(list.data, "ALL");
    FOR_EACH (variable, fixing->variables) {
        if (variable->value && !variable->settled && !all)
            buffer_item(&list, delimiter, variable->name);
    }
    const char *text = report_text(fixing->job, list.data);
    buffer_free(&list);
    return text;
}

static void add_list(struct fixing *fixing, const struct launch_option *option)
{
    const char *list = edited_list(fixing, option->value, option->key ? ";" : ",");
    if (!option->key) {
        add(fixing, report_printf(fixing->job, "--%s=%s", option->name, text_or(list, "NONE")));
    } else if (list) {
        add_all(fixing, option->word, option->end - 1);
        add(fixing, list);
    }
}

/* For a line that moves to another family of launchers. Options with no counterpart are lost. */
static void translate_option(struct fixing *fixing, const struct launcher *to,
                             const struct launch_option *option)
{
    const char *const *theirs = to->options;
    const char *pair = pair_of(fixing, option), *equals = strchr(pair, '=');
    bool places = option->role == OPTION_RANKS || option->role == OPTION_HOST_LIST ||
                  option->role == OPTION_HOST_FILE;
    if (places && option->value && theirs[option->role]) {
        const char *name = theirs[option->role];
        if (text_in_list(name, option->name))
            name = option->name;
        add(fixing, report_printf(fixing->job, "-%.*s", (int)strcspn(name, ","), name));
        add(fixing, option->value);
    } else if (carries_variable(option) && option->role != OPTION_MCA && equals &&
               !drops(fixing, pair)) {
        add_variable(fixing, report_printf(fixing->job, "%.*s", (int)(equals - pair), pair),
                     equals + 1);
    }
}

static void copy_option(struct fixing *fixing, const struct launch_option *option)
{
    const struct launcher *from = fixing->line.launcher, *base = launcher_base(from);
    bool binds = text_in_list(from->cpu_options, option->name) ||
                 text_in_list(base->cpu_options, option->name);
    const struct launcher *to = launcher_base(fixing->to);
    if (to && to != base)
        translate_option(fixing, to, option);
    else if ((option->role == OPTION_EXPORT || same(option->key, ENV_LIST)) && option->value &&
             fixing->variables.count)
        add_list(fixing, option);
    else if (!(fixing->binds && binds) &&
             !(fixing->protocol && same(option->name, base->protocol_option + 2)) &&
             !(carries_variable(option) && drops(fixing, pair_of(fixing, option))))
        add_all(fixing, option->word, option->end);
}

/* Copies commands such as `timeout 60` or `taskset -c 0`, and gives the word after them. */
static char **copy_wrappers(struct fixing *fixing, char **word)
{
    for (char **end; (end = launch_skip_wrapper(word)) != word; word = end) {
        const char *name = basename(*word);
        if (fixing->binds && launch_wrapper_binds(word, end))
            continue;
        size_t before = fixing->words.size;
        for (char **at = word; at < end; at++) {
            if (!same(name, "env") || !strchr(*at, '=') || !drops(fixing, *at))
                add(fixing, *at);
        }
        if (same(name, "env") && fixing->words.size == before + sizeof *word)
            fixing->words.size = before;
    }
    return word;
}

static void copy_line(struct fixing *fixing, char **command)
{
    char **word = copy_wrappers(fixing, command);
    if (fixing->line.options && fixing->program)
        add(fixing, fixing->program);
    else if (fixing->line.options)
        add_all(fixing, word, fixing->line.options);
    for (char **next = fixing->line.options; next;) {
        bool first = next == fixing->line.options;
        if (!first)
            add(fixing, ":");
        add_new_options(fixing, first);
        word = next;
        FOR_EACH_OPTION (option, &fixing->line, next) {
            copy_option(fixing, &option);
            word = option.end;
        }
        if (same(*word, "--"))
            add(fixing, *word++);
        word = copy_wrappers(fixing, word);
        if ((next = launch_next_program(&fixing->line, word)))
            add_all(fixing, word, next - 1);
    }
    while (*word)
        add(fixing, *word++);
}

/* Puts `env` in front, for the variables that the line's own words did not settle. */
static void add_environment(struct fixing *fixing)
{
    struct buffer rest = fixing->words;
    fixing->words = (struct buffer){.failed = rest.failed};
    add(fixing, "env");
    FOR_EACH (variable, fixing->variables) {
        if (!variable->value && !variable->settled &&
            (!variable->only_if_set || job_has_variable(fixing->job, variable->name))) {
            add(fixing, "-u");
            add(fixing, variable->name);
        }
    }
    FOR_EACH (variable, fixing->variables) {
        if (variable->value && !variable->settled)
            add(fixing, report_printf(fixing->job, "%s=%s", variable->name, variable->value));
    }
    if (fixing->words.size == sizeof(char *))
        fixing->words.size = 0;
    buffer_add(&fixing->words, rest.data, rest.size);
    buffer_free(&rest);
}

/* NULL if the line has a mapping of its own, which may also say on which host a rank runs. */
static const char *spread_options(const struct fixing *fixing)
{
    FOR_EACH_OPTION (option, &fixing->line, fixing->line.options) {
        if (text_in_list("map-by,m,distribution,rf,rankfile", option.name))
            return NULL;
    }
    return text_or(fixing->to->bind_spread, launcher_base(fixing->to)->bind_spread);
}

static const char *binding_options(struct fixing *fixing, const char *cores)
{
    if (same(cores, "spread"))
        return spread_options(fixing);
    const struct launcher *to = fixing->to->bind_none ? fixing->to : launcher_base(fixing->to);
    int64_t count = strtoll(cores, NULL, 10);
    if (count < 1)
        return same(cores, "none") ? to->bind_none : NULL;
    if (to->bind)
        return to->bind(fixing->job, &fixing->line, count);
    const char *form = count == 1 && to->bind_one ? to->bind_one : to->bind_cores;
    const char *mark = form ? strchr(form, '#') : NULL;
    return mark ? report_printf(fixing->job, "%.*s%" PRId64 "%s", (int)(mark - form), form, count,
                                mark + 1)
                : form;
}

static bool take_binding(struct fixing *fixing, const char *cores)
{
    if (fixing->binds)
        return true;
    fixing->binding = fixing->line.options ? binding_options(fixing, cores) : NULL;
    fixing->binds = fixing->binding;
    /* With no launcher on the line, all that can be done is to drop what binds the whole job. */
    for (char **word = fixing->command, **end;
         !fixing->line.options && (end = launch_skip_wrapper(word)) != word; word = end)
        fixing->binds |= launch_wrapper_binds(word, end);
    const char *names =
        text_or(fixing->to->cpu_variables, launcher_base(fixing->to)->cpu_variables);
    for (const char *at = fixing->binds ? names : NULL; at && *at;) {
        int length = (int)strcspn(at, ",");
        want_variable(fixing, (struct wanted){report_printf(fixing->job, "%.*s", length, at),
                                              .only_if_set = true});
        at += length + !!at[length];
    }
    return fixing->binds;
}

static bool take_launcher(struct fixing *fixing, const struct remedy *remedy)
{
    if (!fixing->line.options)
        return false;
    if (same(remedy->name, "protocol")) {
        fixing->protocol = fixing->to->protocol_option ? remedy->value : NULL;
        return fixing->protocol;
    }
    if (!fixing->program) {
        fixing->program = remedy->value;
        fixing->to = launcher_of_library(fixing->job->jobs.rows->library);
    }
    return true;
}

static bool take_remedy(struct fixing *fixing, const struct remedy *remedy)
{
    bool named = remedy->name && *remedy->name && !strchr(remedy->name, '=');
    if (remedy->action == REMEDY_LAUNCHER && remedy->value)
        return take_launcher(fixing, remedy);
    if (remedy->action == REMEDY_BIND && remedy->value)
        return take_binding(fixing, remedy->value);
    if (!named ||
        !(remedy->action == REMEDY_SET ? remedy->value != NULL : remedy->action == REMEDY_UNSET))
        return false;
    want_variable(fixing,
                  (struct wanted){remedy->name,
                                  .value = remedy->action == REMEDY_SET ? remedy->value : NULL});
    return true;
}

char **remedies_apply(struct report *job, char **command, const struct remedy *remedies,
                      size_t count, bool *applied)
{
    struct fixing fixing = {
        .job = job, .command = command, .line = launch_line_of_job(job, command)};
    fixing.to = fixing.line.launcher;
    fixing.has_env_list = job_has_variable(job, MCA_PREFIX ENV_LIST);
    FOR_EACH_OPTION (option, &fixing.line, fixing.line.options)
        fixing.has_env_list |= same(option.key, ENV_LIST);
    /* The launcher is settled first, since the other edits are in its terms. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            if ((remedies[i].action == REMEDY_LAUNCHER) == pass)
                continue;
            bool taken = take_remedy(&fixing, &remedies[i]);
            if (applied)
                applied[i] = taken;
        }
    }
    copy_line(&fixing, command);
    add_environment(&fixing);
    add(&fixing, NULL);
    if (fixing.words.failed || fixing.room.failed)
        buffer_free(&fixing.words);
    buffer_free(&fixing.room);
    return (char **)fixing.words.data;
}

const char *remedy_label(struct report *text, const struct remedy *remedy)
{
    const char *name = text_or(remedy->name, "?"), *value = text_or(remedy->value, "?");
    if (remedy->action == REMEDY_SET)
        return report_printf(text, "%s=%s", name, value);
    if (remedy->action == REMEDY_UNSET)
        return report_printf(text, "without %s", name);
    if (remedy->action != REMEDY_BIND)
        return report_printf(text, "started with %s", value);
    return same(value, "none")     ? "no binding"
           : same(value, "spread") ? "ranks spread over the sockets"
                                   : report_printf(text, "each rank bound to %s core%s", value,
                                                   same(value, "1") ? "" : "s");
}

static const char *fixed_line(struct report *job, const char *old, const struct remedy *remedies,
                              size_t count)
{
    struct buffer line = {0};
    bool *applied = calloc(count + 1, sizeof *applied);
    char **command = launch_words(job, old);
    char **fixed =
        command && applied ? remedies_apply(job, command, remedies, count, applied) : NULL;
    bool all = fixed;
    for (size_t i = 0; all && i < count; i++)
        all = applied[i];
    for (char **word = fixed; all && *word; word++)
        buffer_shell_word(&line, *word);
    if (all && job->jobs.rows->input && launch_line_of_job(job, command).options) {
        buffer_printf(&line, " <");
        buffer_shell_word(&line, job->jobs.rows->input);
    }
    const char *text = report_text(job, line.data);
    buffer_free(&line);
    free(fixed);
    free(command);
    free(applied);
    return text;
}

/* Where the launcher is not known, or is inside a script, a plain line shows what to change. */
const char *remedies_line(struct report *job, const struct remedy *remedies, size_t count)
{
    const struct job *row = job->jobs.rows;
    const char *command = text_or(row->command, "...");
    int64_t ranks = GREATER(row->ranks, row->processes);
    const char *own = row->launcher || ranks > 1 ? row->launcher : command;
    const char *line = own ? fixed_line(job, own, remedies, count) : NULL;
    if (line || ranks < 2)
        return line;
    return fixed_line(job,
                      report_printf(job, "%s -n %" PRId64 " %s",
                                    row->slurm_step ? launcher_srun.names : "mpiexec", ranks,
                                    command),
                      remedies, count);
}
