#include <math.h>
#include <pwd.h>
#include <unistd.h>

#include "diagnose/findings.h"
#include "diagnose/settings.h"
#include "site/job-summary.h"
#include "util/base.h"
#include "util/cpus.h"
#include "util/ranges.h"
#include "util/text.h"
#include "vars/job-settings.h"

struct host_use {
    const char *name;
    double ranks, threads, cores, lost_share;
    bool is_slow;
};

struct host_uses {
    struct host_use *rows;
    size_t count;
};

static void add_text(struct buffer *out, const char *text)
{
    struct buffer shown = {0};
    text_printable(&shown, text_or(text, ""));
    size_t length = LESSER(shown.size, (size_t)LONGEST_SUMMARY_NAME);
    while (length < shown.size && (shown.data[length] & 0xc0) == 0x80)
        length--;
    buffer_printf(out, "\t%.*s", (int)length, length ? shown.data : "-");
    buffer_free(&shown);
}

static void add_number(struct buffer *out, double number)
{
    if (isfinite(number))
        buffer_printf(out, "\t%.*g", fabs(number) < 1 ? 4 : 13, number);
    else
        buffer_printf(out, "\t-");
}

static void add_field(struct buffer *out, const char *key, const char *text)
{
    buffer_printf(out, "%s", key);
    add_text(out, text);
    buffer_printf(out, "\n");
}

static void add_figure(struct buffer *out, const char *key, double number)
{
    buffer_printf(out, "%s", key);
    add_number(out, number);
    buffer_printf(out, "\n");
}

static void add_item(struct buffer *out, const char *key, const char *verdict,
                     struct summary_item item)
{
    buffer_printf(out, "%s", key);
    add_text(out, item.name);
    add_text(out, verdict);
    add_number(out, item.at_fault);
    add_number(out, item.share);
    add_number(out, item.lost_share);
    buffer_printf(out, "\n");
}

static const char *program_name(struct report *job)
{
    const char *command = text_or(job->jobs.rows->command, "");
    bool quoted = *command == '\'';
    const char *path = report_printf(
        job, "%.*s", (int)strcspn(command + quoted, quoted ? "'" : " "), command + quoted);
    return path ? basename(path) : NULL;
}

static int by_host(const void *a, const void *b)
{
    return strcmp(text_or(((const struct rank *)a)->host, ""),
                  text_or(((const struct rank *)b)->host, ""));
}

static int worst_host_first(const void *a, const void *b)
{
    const struct host_use *first = a, *second = b;
    int order = ORDER_OF(second->lost_share, first->lost_share);
    return order ? order : strcmp(first->name, second->name);
}

/* A finding's loss goes to the hosts of the ranks that it names. */
static void take_rank(struct host_use *host, const struct report *job, const struct rank *rank,
                      const int64_t *named)
{
    host->ranks++;
    host->threads += (double)GREATER(rank->busy_threads, 1);
    FOR_EACH (finding, job->findings) {
        int64_t count = named[finding - job->findings.rows];
        if (count && !ranges_has(finding->ranks, rank->rank))
            continue;
        host->is_slow |= same(finding->kind, kind_name(KIND_SLOW_HOST));
        if (isfinite(finding->lost_share))
            host->lost_share +=
                finding->lost_share / (count ? (double)count : (double)job->ranks.count);
    }
}

/* A host counts a core for each rank, and for each further busy thread that it has a CPU for. */
static struct host_uses list_hosts(struct report *job)
{
    struct host_uses hosts = {calloc(job->ranks.count + 1, sizeof *hosts.rows), 0};
    int64_t *named = calloc(job->findings.count + 1, sizeof *named);
    if (hosts.rows && named && job->ranks.count) {
        FOR_EACH (finding, job->findings)
            named[finding - job->findings.rows] = ranges_count(finding->ranks);
        qsort(job->ranks.rows, job->ranks.count, sizeof *job->ranks.rows, by_host);
        FOR_EACH (rank, job->ranks) {
            if (!hosts.count || by_host(rank, rank - 1))
                hosts.rows[hosts.count++].name = text_or(rank->host, "");
            take_rank(&hosts.rows[hosts.count - 1], job, rank, named);
        }
    }
    free(named);
    FOR_EACH (host, hosts) {
        host->cores = host->threads;
        for (size_t i = 0; host->threads > host->ranks && i < job->hosts.count; i++) {
            if (!same(job->hosts.rows[i].host, host->name) || !job->hosts.rows[i].cpus)
                continue;
            struct cpus cpus = cpus_parse(job->hosts.rows[i].cpus);
            host->cores = fmax(host->ranks, fmin(host->threads, cpus_count(&cpus)));
        }
    }
    if (hosts.count)
        qsort(hosts.rows, hosts.count, sizeof *hosts.rows, worst_host_first);
    return hosts;
}

static void add_hosts(struct buffer *out, struct host_uses hosts, double cores)
{
    double cores_left = cores, lost_left = 0;
    FOR_EACH (host, hosts) {
        if (host - hosts.rows >= MOST_SUMMARY_ITEMS) {
            lost_left += host->lost_share;
            continue;
        }
        cores_left -= host->cores;
        add_item(out, "host", host->is_slow ? "slow" : NULL,
                 (struct summary_item){host->name, host->is_slow, host->cores / cores,
                                       fmin(host->lost_share, 1)});
    }
    if (cores_left > 0)
        add_item(out, "host", NULL,
                 (struct summary_item){SUMMARY_OTHER_HOSTS, false, cores_left / cores,
                                       fmin(lost_left, 1)});
}

/* A setting is charged with the loss of each finding whose fix changes it. */
static double lost_by_setting(const struct report *job, const char *name)
{
    double lost = NAN;
    FOR_EACH (finding, job->findings) {
        bool is_changed = false;
        FOR_EACH (remedy, job->remedies)
            is_changed |= same(remedy->kind, finding->kind) && same(remedy->name, name);
        if (is_changed && isfinite(finding->lost_share))
            lost = fmin(fmax(lost, 0) + finding->lost_share, 1);
    }
    return lost;
}

/* Those that did nothing come first, in case there is no room for all. */
static void add_settings(struct buffer *out, const struct report *job)
{
    struct plugin plugin = plugin_find(job->jobs.rows->library_text);
    size_t count = 0;
    for (int wanted = 1; wanted >= 0; wanted--) {
        FOR_EACH (row, job->environment) {
            if (!row->name || row->by_launcher || job_environment_row(job, row->name) != row)
                continue;
            bool dead = setting_has_remedy(job, KIND_DEAD_SETTING, row->name);
            if (dead == wanted && count++ < MOST_SUMMARY_ITEMS)
                add_item(
                    out, "setting", use_word(row->use),
                    (struct summary_item){row->name, dead, 1, lost_by_setting(job, row->name)});
        }
        FOR_EACH (variable, job->variables) {
            if (!variable->name || !job_was_given(&plugin, variable) ||
                same(variable->source, "environment"))
                continue;
            /* It goes by the name that it has in other jobs' environments. */
            char env[ENV_NAME_ROOM];
            const char *name = plugin_env_name(&plugin, variable, 0, env) ? env : variable->name;
            bool dead = report_deadness(job, variable->name) == SURELY_DEAD;
            if (dead == wanted && (dead || !job_has_from_site(&plugin, variable)) &&
                count++ < MOST_SUMMARY_ITEMS)
                add_item(out, "setting", use_word(dead ? USE_UNUSED : USE_READ),
                         (struct summary_item){name, dead, 1, NAN});
        }
    }
}

static void add_findings(struct buffer *out, const struct report *job, size_t hosts)
{
    FOR_EACH (finding, job->findings)
        add_item(out, "finding", NULL,
                 (struct summary_item){finding->kind, !finding_is_of_launch(finding), 1,
                                       finding->lost_share});
    const char *last = NULL;
    FOR_EACH (row, job->unchecked) {
        bool is_about_hosts = same(row->kind, kind_name(KIND_SLOW_HOST)) ||
                              same(row->kind, kind_name(KIND_RDMA_UNUSED));
        if (!same(row->kind, last) && (hosts != 1 || !is_about_hosts))
            add_field(out, "unchecked", last = row->kind);
    }
}

void job_summary_write(struct buffer *out, struct report *job)
{
    char names[4096];
    struct passwd entry, *user = NULL;
    getpwuid_r(geteuid(), &entry, names, sizeof names, &user);
    findings_add(job);
    const struct job *row = job->jobs.rows;
    double efficiency = efficiency_of(job).parallel;
    double seconds = fmax((isfinite(row->ended) ? row->ended : row->updated) - row->started, 0);
    struct host_uses hosts = list_hosts(job);
    double cores = fmax((double)row->ranks - (double)job->ranks.count, 0);
    FOR_EACH (host, hosts)
        cores += host->cores;

    buffer_printf(out, SUMMARY_HEADER);
    add_field(out, "id", row->id);
    add_field(out, "user", user ? user->pw_name : NULL);
    add_field(out, "batch_job", row->slurm_job);
    add_field(out, "program", program_name(job));
    add_field(out, "library",
              row->version ? report_printf(job, "%s %s", text_or(row->library, ""), row->version)
                           : row->library);
    add_field(out, "state", job_state_word(row->state));
    add_figure(out, "started", row->started);
    add_figure(out, "seconds", seconds);
    add_figure(out, "ranks", row->ranks > 0 ? (double)row->ranks : NAN);
    add_figure(out, "cores", cores);
    add_figure(out, "core_hours", cores * seconds / 3600);
    add_figure(out, "efficiency", isnan(efficiency) ? NAN : fmin(fmax(efficiency, 0), 1));
    add_findings(out, job, job->ranks.count == (size_t)row->ranks ? hosts.count : 0);
    add_settings(out, job);
    add_hosts(out, hosts, cores);
    buffer_printf(out, SUMMARY_FOOTER);
    out->failed |= job->failed || !hosts.rows;
    free(hosts.rows);
}
