/* What mpit needs of a node: the shim in its ranks, a folder for logs, watchpoints and RDMA ports.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "doctor/doctor.h"
#include "fabric/describe.h"
#include "fabric/ports.h"
#include "launch/line.h"
#include "net/endpoint.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/probe-protocol.h"

#define SHIM "libmpit-shim.so"
#define LEAST_ROOM (64.0 * (1 << 20))

static const struct file_system {
    unsigned long magic;
    const char *name;
    enum { LOCAL, MEMORY, SHARED, OTHER } kind;
} file_systems[] = {
    {NFS_SUPER_MAGIC, "NFS", SHARED},     {0x0bd00bd0, "Lustre", SHARED},
    {0x47504653, "GPFS", SHARED},         {0x19830326, "BeeGFS", SHARED},
    {0x00c36400, "CephFS", SHARED},       {EXT4_SUPER_MAGIC, "ext4", LOCAL},
    {0x58465342, "XFS", LOCAL},           {BTRFS_SUPER_MAGIC, "Btrfs", LOCAL},
    {0x2fc12fc1, "ZFS", LOCAL},           {OVERLAYFS_SUPER_MAGIC, "an overlay", LOCAL},
    {TMPFS_MAGIC, "tmpfs", MEMORY},       {RAMFS_MAGIC, "ramfs", MEMORY},
    {0, "an unknown file system", OTHER},
};

static const struct file_system *file_system_of(const char *path, double *room)
{
    struct statfs about = {0};
    const struct file_system *system = file_systems;
    statfs(path, &about);
    while (system->magic && system->magic != (unsigned long)about.f_type)
        system++;
    if (room)
        *room = about.f_blocks ? (double)about.f_bavail * (double)about.f_bsize : -1;
    return system;
}

/* The loader skips an entry of LD_PRELOAD that it cannot open, so this asks what it really did. */
static bool shim_is_loaded(void)
{
    struct buffer maps = {0};
    buffer_read_file(&maps, "/proc/self/maps", 1 << 24);
    bool loaded = strstr(buffer_text(&maps), "/" SHIM);
    buffer_free(&maps);
    return loaded;
}

static void check_reach(struct doctor *doctor, bool preloaded)
{
    const struct file_system *system = file_system_of(doctor->tree, NULL);
    const struct launcher *launcher = launcher_at(doctor->launcher);
    struct mpit_error why;
    if (!launcher && doctor->plugin.ops && doctor->plugin.ops->library)
        launcher = launcher_of_library(doctor->plugin.library);
    bool passes = launcher && *doctor->launcher;
    for (const struct launcher *const *each = launchers; *each; each++) {
        const char *remedy =
            (*each)->keeps_preload_back
                ? (*each)->keeps_preload_back(*each == launcher_base(launcher), &why)
                : NULL;
        if (!remedy)
            continue;
        explain(doctor_find(doctor, preloaded ? GRADE_WARNING : GRADE_NOTE, "shim",
                            "LD_PRELOAD alone may not reach ranks on other nodes"),
                SAY(doctor, "%s", why.text),
                SAY(doctor, "start jobs with mpit-run, or give %s", remedy));
        passes = false;
    }
    if (passes)
        doctor_find(doctor, GRADE_OK, "shim", "the launcher passes LD_PRELOAD to every node");
    if (system->kind == LOCAL || system->kind == MEMORY)
        doctor_find(
            doctor, GRADE_NOTE, "shim",
            "mpit is on a local file system (%s), so other nodes need a copy at the same path",
            system->name);
}

void check_shim(struct doctor *doctor)
{
    bool preloaded = strstr(text_or(getenv("LD_PRELOAD"), ""), SHIM);
    if (is_switched_on("MPIT_DISABLE"))
        explain(doctor_find(doctor, GRADE_PROBLEM, "shim", "the shim is turned off"),
                "MPIT_DISABLE is set", "unset MPIT_DISABLE");
    else if (strpbrk(doctor->tree, " :"))
        explain(
            doctor_find(doctor, GRADE_PROBLEM, "shim", "LD_PRELOAD cannot hold the shim's path"),
            SAY(doctor, "%s has a space or a colon", doctor->tree),
            "move mpit's folder; it works from anywhere");
    else if (preloaded && !shim_is_loaded())
        explain(doctor_find(doctor, GRADE_PROBLEM, "shim",
                            "LD_PRELOAD names the shim, but it was not loaded"),
                SAY(doctor, "the loader finds no shim through LD_PRELOAD=%s", getenv("LD_PRELOAD")),
                SAY(doctor, "name %s/lib/" SHIM ", or start jobs with mpit-run", doctor->tree));
    else if (!doctor->in_rank)
        check_reach(doctor, preloaded);
    else if (preloaded)
        doctor_find(doctor, GRADE_OK, "shim", "the shim is loaded on this node");
    else
        explain(doctor_find(doctor, GRADE_WARNING, "shim", "the shim is not loaded on this node"),
                "the launcher did not pass LD_PRELOAD on, or it was not set",
                "put 'mpit-run --' before the launcher");
}

/* Does what SQLite will do: makes a file, locks it, and writes it through. */
static int try_log(const char *home, const char **fix, struct mpit_error *err)
{
    char path[PATH_MAX];
    if (path_in_home(path, "jobs", err) < 0 || path_make_directory(path, err) < 0 ||
        path_in_home(path, "jobs/.doctor.XXXXXX", err) < 0)
        return -1;
    int fd = mkostemp(path, O_CLOEXEC), status = 0;
    if (fd < 0)
        return FAIL(err, "cannot create a file in %s/jobs: %s", home, strerror(errno));
    if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0) {
        status = FAIL(err, "files in %s cannot be locked: %s", home, strerror(errno));
        *fix = "have it mounted with locks (on Lustre, -o flock), or set MPIT_HOME elsewhere";
    } else if (write(fd, "", 1) < 0 || fsync(fd) < 0) {
        status = FAIL(err, "cannot write in %s: %s", home, strerror(errno));
        *fix = "make room (mpit-log prune removes old logs), or set MPIT_HOME elsewhere";
    }
    close(fd);
    unlink(path);
    return status;
}

void check_logs(struct doctor *doctor)
{
    char home[PATH_MAX];
    struct mpit_error err;
    double room;
    const char *fix = "set MPIT_HOME to a folder that you can write to";
    if (path_in_home(home, NULL, &err) < 0 || try_log(home, &fix, &err) < 0) {
        explain(doctor_find(doctor, GRADE_PROBLEM, "logs", "jobs will not be logged"),
                SAY(doctor, "%s", err.text), fix);
        return;
    }
    const struct file_system *system = file_system_of(home, &room);
    if (system->kind == MEMORY)
        explain(doctor_find(doctor, GRADE_WARNING, "logs", "logs in %s will not last", home),
                SAY(doctor, "it is on %s, in this node's memory", system->name),
                "set MPIT_HOME to a folder on a shared file system");
    else if (room >= 0 && room < LEAST_ROOM)
        explain(doctor_find(doctor, GRADE_WARNING, "logs", "%s may fill up", home),
                SAY(doctor, "only %s is free", text_bytes(room).s),
                "make room (mpit-log prune removes old logs), or set MPIT_HOME elsewhere");
    else
        doctor_find(doctor, GRADE_OK, "logs", "%s is on %s, with %s free", home, system->name,
                    text_bytes(room).s);
    if (system->kind == LOCAL)
        explain(
            doctor_find(doctor, GRADE_NOTE, "logs", "other nodes may not see the folder for logs"),
            "commands on other hosts find a job through it, and so do its own ranks under srun",
            "for jobs that span hosts, set MPIT_HOME to a folder on a shared file system");
}

/* With neither variable any port will do, so none is opened to find that out. */
void check_network(struct doctor *doctor)
{
    struct endpoint endpoint = {0};
    struct mpit_error err;
    if (!is_switched_on("MPIT_INTERFACE") && !is_switched_on("MPIT_PORTS"))
        return;
    int fd = endpoint_listen(&endpoint, &err);
    if (fd < 0) {
        explain(doctor_find(doctor, GRADE_PROBLEM, "network", "other hosts cannot reach mpitd"),
                SAY(doctor, "%s", err.text), "correct or unset MPIT_INTERFACE and MPIT_PORTS");
        return;
    }
    close(fd);
    doctor_find(doctor, GRADE_OK, "network", "mpitd can listen on %s, port %d",
                endpoint.addresses[0], endpoint.port);
}

void check_watchpoints(struct doctor *doctor)
{
    static int anything;
    int fd = probe_watchpoint(&anything, sizeof anything), error = errno;
    if (fd >= 0) {
        close(fd);
        doctor_find(doctor, GRADE_OK, "watchpoints", "mpit-probe can use hardware watchpoints");
        return;
    }
    explain(doctor_find(doctor, GRADE_WARNING, "watchpoints",
                        "there are no hardware watchpoints, so mpit-probe can measure little; the "
                        "other commands do not need them"),
            SAY(doctor, "perf_event_open fails: %s", strerror(error)),
            error == EACCES || error == EPERM
                ? "set kernel.perf_event_paranoid to 2 or less, and in a container allow that call"
                : "run mpit-probe on a machine that has hardware watchpoints");
}

void check_verbs(struct doctor *doctor)
{
    struct ports ports = {0};
    struct report found = {0};
    ports_read(&ports, "", &found);
    const char *problem =
        found.fabrics.count ? SAY(doctor, "%s", text_or(found.fabrics.rows->problem, "")) : "";
    size_t active = 0;
    FOR_EACH (port, found.ports) {
        active += same(port->state, "active");
        doctor_find(doctor, same(port->state, "active") ? GRADE_OK : GRADE_NOTE, "verbs",
                    "%s is %s (%s, %s)", port_name(port).s, text_or(port->state, "unknown"),
                    text_or(port->link, "unknown"), port_speed(port).s);
    }
    if (!found.ports.count)
        doctor_find(doctor, GRADE_NOTE, "verbs", "there are no ports to watch: %s", problem);
    else if (!active)
        explain(doctor_find(doctor, GRADE_WARNING, "verbs", "jobs cannot use RDMA from this node"),
                "no port is active", "check the cables and, for InfiniBand, the subnet manager");
    else if (*problem)
        explain(doctor_find(doctor, GRADE_WARNING, "verbs", "jobs may be unable to use a device"),
                problem, "install its provider (rdma-core), and let users open /dev/infiniband");
    report_free(&found);
    ports_free(&ports);
}
