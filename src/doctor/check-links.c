/* Will it load there? What is missing, too old, or likely to be on this node only. */
#include <fnmatch.h>

#include "util/base.h"
#include "util/text.h"

#include "doctor/doctor.h"

#define WITHOUT_DISPLAY                                                                            \
    "configure the MPI (or its hwloc) with --disable-opencl --disable-gl --disable-nvml"

/* Libraries that come with hardware, so that a node without it often lacks them. */
static const struct hardware {
    const char *names, *what, *remedy;
} hardware_libraries[] = {
    {"libXNVCtrl.so*", "NVIDIA's display driver", WITHOUT_DISPLAY},
    {"libnvidia-ml.so*", "NVML, a part of NVIDIA's driver", WITHOUT_DISPLAY},
    {"libOpenCL.so*", "OpenCL", WITHOUT_DISPLAY},
    {"lib@(cuda|cudart|gdrapi).so*", "CUDA",
     "configure the MPI and UCX with --without-cuda, and hwloc with --disable-cuda"},
    {"lib@(amdhip64|hsa-runtime64|rocm_smi64).so*", "ROCm",
     "configure the MPI and UCX with --without-rocm (for some, --without-hip), and hwloc with "
     "--disable-rsmi"},
    {"lib@(ibverbs|rdmacm|ibumad|ibmad).so*", "RDMA verbs",
     "configure the MPI and UCX with --without-verbs, and libfabric with --disable-verbs"},
};

static const struct hardware *hardware_of(const struct object *object)
{
    for (size_t i = 0; object->parent && i < COUNT_OF(hardware_libraries); i++) {
        if (fnmatch(hardware_libraries[i].names, basename(object->name), FNM_EXTMATCH) == 0)
            return &hardware_libraries[i];
    }
    return NULL;
}

static const char *where(const struct doctor *doctor)
{
    return *doctor->image.root ? "in the image" : "on this node";
}

/* Why the loader would stop at this object, or NULL. */
static const char *obstacle(struct doctor *doctor, const struct object *object)
{
    if (object->missing)
        return SAY(doctor, "%s is not %s", object->name, where(doctor));
    if (!object_loads(object))
        return SAY(doctor, "%s %s", object->place.file, object->flaw.text);
    return *object->lacks
               ? SAY(doctor, "%s %s is too old: %s", object->name, where(doctor), object->lacks)
               : NULL;
}

static const char *remedy(struct doctor *doctor, const struct object *object)
{
    const struct hardware *hardware = hardware_of(object);
    if (*object->flaw.text)
        return "install that library again";
    if (hardware)
        return SAY(doctor, "install it on every node, or %s", hardware->remedy);
    return object->missing
               ? "install it, or load the module that puts its folder in LD_LIBRARY_PATH"
               : "build the program on a node like the one that will run it, or in its image";
}

static void check_hard_link(struct doctor *doctor, const struct object *object)
{
    const struct hardware *hardware = hardware_of(object);
    const char *why = obstacle(doctor, object);
    bool sure = doctor->in_rank || (*doctor->image.root && !object->place.borrowed);
    if (why)
        explain(
            doctor_find(doctor, GRADE_PROBLEM, "libraries", "%s, so %s will not load", why,
                        basename(doctor->links->name)),
            SAY(doctor, "the loader needs it at start, through %s", doctor_chain(doctor, object)),
            remedy(doctor, object));
    else if (hardware && sure)
        doctor_find(doctor, GRADE_OK, "libraries", "%s (%s) is %s", object->name, hardware->what,
                    where(doctor));
    else if (hardware)
        explain(
            doctor_find(doctor, GRADE_WARNING, "libraries",
                        "%s loads only on nodes that have %s (%s)", basename(doctor->links->name),
                        object->name, hardware->what),
            SAY(doctor, "the loader needs it at start, through %s", doctor_chain(doctor, object)),
            remedy(doctor, object));
}

static void check_optional(struct doctor *doctor, const struct object *object)
{
    const struct hardware *hardware = hardware_of(object);
    struct diagnosis *finding = NULL;
    if (!object_loads(object))
        finding = doctor_find(doctor, GRADE_NOTE, "libraries",
                              "%s, so the optional plugin %s will be left out",
                              obstacle(doctor, object), object->plugin->name);
    else if (hardware && !doctor->in_rank)
        finding = doctor_find(doctor, GRADE_NOTE, "libraries",
                              "%s (%s) is optional: only a plugin needs it", object->name,
                              hardware->what);
    if (finding)
        finding->cause = doctor_chain(doctor, object);
}

static void check_shared_files(struct doctor *doctor)
{
    struct buffer folders = {0};
    for (const struct object *object = doctor->links; object; object = object->next) {
        const char *path = object->place.path;
        if (object->missing || !object->place.borrowed || object->plugin)
            continue;
        const char *folder = SAY(doctor, "%.*s", (int)(strrchr(path, '/') - path), path);
        if (!text_in_list(buffer_text(&folders), folder))
            buffer_item(&folders, ",", folder);
    }
    if (folders.size)
        explain(doctor_find(doctor, GRADE_WARNING, "libraries",
                            "the nodes must have these folders from a shared file system: %s",
                            folders.data),
                "those files are not in the image, so this node's copies were read instead",
                "mount those folders on the nodes, or copy the files into the image");
    buffer_free(&folders);
}

void check_links(struct doctor *doctor)
{
    size_t hard = 0, plugins = 0;
    if (!doctor->links || !object_loads(doctor->links))
        return;
    for (const struct object *object = doctor->links->next; object; object = object->next) {
        hard += !object->plugin;
        plugins += object->plugin == object;
        (object->plugin ? check_optional : check_hard_link)(doctor, object);
    }
    check_shared_files(doctor);
    if (!doctor_has_problem(doctor, "libraries"))
        doctor_find(doctor, GRADE_OK, "libraries",
                    "all %zu libraries that %s links are %s, and it may open %zu optional plugins",
                    hard, basename(doctor->links->name), where(doctor), plugins);
}

/* What a job or a user goes without when one of mpit's files does not load. */
static const struct component {
    const char *files, *loss;
    enum grade grade;
} parts[] = {
    {"lib/{libmpit-shim,mpit/backend-*}.so", "the shim will not load", GRADE_PROBLEM},
    {"bin/mpitd", "jobs get their launch settings, but are not watched or logged", GRADE_PROBLEM},
    {"lib/mpit/inspect", "launch settings cannot be checked", GRADE_PROBLEM},
    {"lib/mpit/overlay.so", "a job that spans hosts cannot be changed", GRADE_WARNING},
    {"lib/mpit/follow", "mpit-run will not tell of hangs and crashes", GRADE_WARNING},
    {"lib/mpit/unwind", "stacks will have only the ranks' MPI calls", GRADE_WARNING},
    {"lib/mpit/symbols", "calls will have no function names or source lines", GRADE_WARNING},
    {"lib/mpit/tuning.so", "mpit-run will not tune", GRADE_WARNING},
    {"lib/mpit/fabric/*.so", "mpit will show less about RDMA ports", GRADE_NOTE},
    {"bin/mpit-*", "these commands will not start", GRADE_WARNING},
};

/* The first obstacle in any of the part's files; adds the names of all that have one. */
static const char *part_obstacle(struct doctor *doctor, const struct component *part,
                                 struct buffer *names)
{
    glob_t files = {0};
    const char *first = NULL;
    if (!path_glob(&files, doctor->tree, part->files) && part->grade == GRADE_PROBLEM)
        return SAY(doctor, "%s has no %s", doctor->tree, part->files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct object *links = links_read(&doctor->image, files.gl_pathv[i]);
        const char *why = NULL;
        for (const struct object *object = links; object && !why; object = object->next)
            why = object->plugin ? NULL : obstacle(doctor, object);
        if (why)
            buffer_item(names, ", ", basename(files.gl_pathv[i]));
        first = text_or(first, why);
        links_free(links);
    }
    globfree(&files);
    return first;
}

void check_own_files(struct doctor *doctor)
{
    size_t before = doctor->findings.count;
    for (const struct component *part = parts; part < parts + COUNT_OF(parts); part++) {
        struct buffer names = {0};
        const char *why = part_obstacle(doctor, part, &names);
        if (why)
            explain(doctor_find(doctor, part->grade, "mpit", "%s%s%s%s", part->loss,
                                names.size ? " (" : "", buffer_text(&names), names.size ? ")" : ""),
                    why, "install what is missing, or build mpit again on a node like this one");
        buffer_free(&names);
    }
    if (doctor->findings.count == before)
        doctor_find(doctor, GRADE_OK, "mpit", "version %s in %s has all its libraries %s",
                    MPIT_VERSION, doctor->tree, where(doctor));
}
