/* Lists of CPUs, and reading a host's cores and quota from a made-up /proc and /sys. */
#include "proc/machine.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>

#include "unit.h"
#include "util/paths.h"

static char root[64];

static void begin_root(void)
{
    snprintf(root, sizeof root, "/tmp/mpit-machine-XXXXXX");
    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(root));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void end_root(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%.*s", root, (int)(strrchr(name, '/') - name), name);
    path_make_directory(path, NULL);
    snprintf(path, sizeof path, "%s/%s", root, name);
    FILE *file = fopen(path, "w");
    CU_ASSERT_FATAL(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void lists_are_read_and_written(void)
{
    static const char *const lists[][2] = {{"0-3,8\n", "0-3,8"},
                                           {"63,64,65", "63-65"},
                                           {"7,5,6 9", "5-7"},
                                           {"4094-99999999999", "4094-4095"},
                                           {"3-1,x", ""},
                                           {"-1", ""},
                                           {NULL, ""}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct buffer text = {0};
        struct cpus cpus = cpus_parse(lists[i][0]);
        cpus_text(&text, &cpus);
        ASSERT_TEXT(buffer_text(&text), lists[i][1]);
        buffer_free(&text);
    }
}

static void cores_have_only_the_cpus_asked_for(void)
{
    struct buffer cores = {0};
    struct cpus cpus = cpus_parse("0-2"), more = cpus_parse("0-2,9");
    begin_root();
    put("sys/devices/system/cpu/cpu0/topology/thread_siblings_list", "0,2\n");
    put("sys/devices/system/cpu/cpu1/topology/thread_siblings_list", "1,3\n");
    machine_cores(&cores, root, &more);
    CU_ASSERT_EQUAL(cores.size, 0);
    machine_cores(&cores, root, &cpus);
    ASSERT_TEXT(cores.data, "0,2 1");
    buffer_free(&cores);
    end_root();
}

static void the_tightest_quota_of_version_2_counts(void)
{
    struct quota quota;
    begin_root();
    put("proc/self/cgroup", "0::/job/step/task\n");
    put("proc/self/mountinfo", "30 1 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
    put("sys/fs/cgroup/job/step/task/cpu.max", "max 100000\n");
    machine_quota(&quota, root);
    CU_ASSERT(isnan(quota.cpus) && isnan(machine_throttled_seconds(&quota)));
    put("sys/fs/cgroup/job/step/cpu.max", "400000 100000\n");
    put("sys/fs/cgroup/job/cpu.max", "75000 50000\n");
    put("sys/fs/cgroup/job/cpu.stat", "nr_throttled 7\nthrottled_usec 2500000\n");
    machine_quota(&quota, root);
    CU_ASSERT(quota.cpus == 1.5 && machine_throttled_seconds(&quota) == 2.5);
    end_root();
}

static void a_container_of_version_1_sees_its_own_cgroup_at_the_top(void)
{
    struct quota quota;
    begin_root();
    put("proc/self/cgroup", "5:cpuset:/other\n3:cpu,cpuacct:/docker/1f\n0::/\n");
    put("proc/self/mountinfo",
        "8 1 0:1 /other /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "9 1 0:2 /docker/1f /sys/fs/cgroup/cpu ro - cgroup c rw,cpu,cpuacct\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/cpu.stat", "nr_throttled 7\nthrottled_time 3000000000\n");
    machine_quota(&quota, root);
    CU_ASSERT(quota.cpus == 0.5 && machine_throttled_seconds(&quota) == 3);
    end_root();
}

SUITE("machine", TEST(lists_are_read_and_written), TEST(cores_have_only_the_cpus_asked_for),
      TEST(the_tightest_quota_of_version_2_counts),
      TEST(a_container_of_version_1_sees_its_own_cgroup_at_the_top))
