#include "launch/recorded.h"

#include "util/base.h"

static const char settings[] =
    /* MPI libraries */
    "OMPI_*,OPAL_*,MPIR_CVAR_*,MPIR_PARAM_*,MPICH_*,MV2_*,MVP_*,I_MPI_*,MPI_*,PAMI_*,HWLOC_*,"
    /* launchers */
    "ORTE_*,PRTE_MCA_*,PMIX_MCA_*,PMI_*,HYDRA_*,MPIEXEC_*,SRUN_*,SLURM_CPU_BIND,SLURM_MEM_BIND,"
    "SLURM_CPUS_PER_TASK,SLURM_DISTRIBUTION,SLURM_HINT,SLURM_MPI_TYPE,SLURM_THREADS_PER_CORE,"
    "PALS_CPU_BIND,PALS_MEM_BIND,PALS_PMI,"
    /* networks and collectives */
    "UCX_*,UCC_*,HCOLL_*,SHARP_COLL_*,FI_*,PSM_*,PSM2_*,PSM3_*,HFI_*,IPATH_*,MLX5_*,RDMAV_*,"
    "NCCL_*,RCCL_*,"
    /* OpenMP, BLAS and MPI-IO */
    "OMP_*,GOMP_*,KMP_*,LIBOMP_*,MKL_*,OPENBLAS_*,GOTO_*,GOTOBLAS_*,BLIS_*,FLEXIBLAS*,ROMIO_*,"
    "MPIO_*";

/* They tell a rank who and where it is, so they say nothing about how the job was set up. */
static const char per_rank[] =
    "OMPI_COMM_WORLD_*,OMPI_WORLD_*,OMPI_UNIVERSE_SIZE,OMPI_APP_CTX_*,OMPI_NUM_APP_CTX,"
    "OMPI_FIRST_RANKS,OMPI_FILE_LOCATION,OMPI_COMMAND,OMPI_ARGV,OMPI_PARENT_PORT,OMPI_VERSION,"
    "OMPI_TOOL_NAME,OMPI_LIBDIR_LOC,OMPI_MPIT_*,OMPI_MCA_PREFIXES,OMPI_MCA_*_uri,"
    "OMPI_MCA_*_session_dir,OMPI_MCA_ess_base_*,OMPI_MCA_orte_ess_*,OMPI_MCA_orte_app_num,"
    "OMPI_MCA_orte_num_*,OMPI_MCA_orte_node_regex,OMPI_MCA_orte_parent_*,OMPI_MCA_orte_cpu_*,"
    "OMPI_MCA_orte_precondition_transports,OMPI_MCA_orte_base_applied_binding,"
    "OMPI_MCA_initial_wdir,OMPI_MCA_num_*,OMPI_MCA_cpu_*,OPAL_*_PARAMS_GIVEN,PRTE_MCA_*_uri,"
    "PRTE_MCA_ess_base_*,MPIR_CVAR_*INTERFACE_HOSTNAME,MPICH_INTERFACE_HOSTNAME,MPI_LOCAL*,"
    "MV2_COMM_WORLD_*,MV2_NUM_NODES_IN_JOB,MV2_NODE_ID,MVP_COMM_WORLD_*,PMI_RANK,PMI_SIZE,PMI_FD,"
    "PMI_ID,PMI_PORT,PMI_JOBID,PMI_HOSTNAME,PMI_SPAWNED,PMI_LOCAL_*,PMI_UNIVERSE_SIZE,"
    "PMI_CONTROL_*,PMI_SHARED_SECRET,PMI_KVS*,PMI_APPNUM,PMI_TOTALVIEW,HYDRA_BSTRAP_*,"
    "HYDRA_LAUNCH_TYPE,HYDRA_IP_VERSION,I_MPI_INFO_*,I_MPI_PIN_INFO,I_MPI_PIN_MAPPING,"
    "I_MPI_PIN_UNIT,I_MPI_PIN_DOM,I_MPI_HYDRA_UUID,I_MPI_RETURN_WIN_MEM_NUMA,I_MPI_CMD,"
    "I_MPI_MPIRUN,SRUN_DEBUG";

static const char made_by_launchers[] =
    "OMPI_MCA_ess,OMPI_MCA_routed,"
    "OMPI_MCA_pmix,OMPI_MCA_mpi_oversubscribe,OMPI_MCA_orte_launch,"
    "OMPI_MCA_orte_bound_at_launch,OMPI_MCA_orte_externally_bound,OMPI_MCA_orte_tmpdir_base,"
    "OMPI_MCA_shmem_RUNTIME_QUERY_hint,OMPI_MCA_mca_base_env_list_internal,"
    "PMIX_MCA_mca_base_component_show_load_errors,IPATH_NO_BACKTRACE,HFI_NO_BACKTRACE,"
    "I_MPI_HYDRA_TOPOLIB,I_MPI_PIN_DOMAIN_SIZE,"
    "I_MPI_INTERNAL_MEM_POLICY,I_MPI_BIND_WIN_ALLOCATE,SLURM_CPU_BIND,"
    "SLURM_MEM_BIND,SLURM_CPUS_PER_TASK,SLURM_DISTRIBUTION,SLURM_THREADS_PER_CORE";

static const struct {
    const char *sign; /* a variable that this launcher gives its ranks */
    const char *reads, *may_read;
} for_launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_ALLOW_RUN_AS_ROOT*,ORTE_*,PRTE_MCA_*,MPIEXEC_TIMEOUT,OMPI_MCA_orte_*,OMPI_MCA_prte_*,"
     "OMPI_MCA_plm,OMPI_MCA_plm_*,OMPI_MCA_ras,OMPI_MCA_ras_*,OMPI_MCA_rmaps*,OMPI_MCA_odls*,"
     "OMPI_MCA_oob*,OMPI_MCA_routed*,OMPI_MCA_iof*,OMPI_MCA_rtc*,OMPI_MCA_regx*,OMPI_MCA_rml*,"
     "OMPI_MCA_grpcomm*,OMPI_MCA_errmgr*,OMPI_MCA_state*,OMPI_MCA_schizo*,OMPI_MCA_filem*,"
     "OMPI_MCA_hwloc_base_bind*,OMPI_MCA_hwloc_base_cpu_*,OMPI_MCA_hwloc_base_slot_list,"
     "OMPI_MCA_hwloc_base_report_bindings,OMPI_MCA_hwloc_base_use_hwthreads_as_cpus,"
     "OMPI_MCA_hwloc_default_*,OMPI_MCA_mca_base_env_list*",
     "PMIX_*,HWLOC_*,OPAL_*,OMPI_MCA_hwloc*,OMPI_MCA_mca_*,OMPI_MCA_opal_*,OMPI_MCA_ess*,"
     "OMPI_MCA_pmix*,OMPI_MCA_dss_*,OMPI_MCA_if*,OMPI_MCA_rankfile*,OMPI_MCA_display*"},
    {"I_MPI_HYDRA_UUID",
     "I_MPI_HYDRA_*,I_MPI_JOB_*,I_MPI_MPIEXEC_*,I_MPI_PIN,I_MPI_PIN_*,"
     "I_MPI_PERHOST,I_MPI_GTOOL*,I_MPI_PORT_RANGE",
     "I_MPI_*"},
    {"MPI_LOCALNRANKS", "HYDRA_*,MPIEXEC_*,MPICH_PORT_RANGE", "HWLOC_*,PMI_*,*_PORT_RANGE"},
    {"SLURM_JOB_ID", "SLURM_*,SRUN_*", "PMI_*,PMIX_*"},
    {"PALS_APID", "PALS_*,MPICH_RANK_REORDER_*", "PMI_*"},
    {"MPIRUN_RSH_LAUNCH", "", "MV2_*,MVP_*"},
};

static const char for_tools[] =
    "*_CC,*_CXX,*_FC,*_F77,*_F90,*FLAGS,*_LIBS,*_LIB,*_LIBDIR,*_BIN,*_INC,*_INCLUDE,*_MAN,*_DIR,"
    "*_HOME,*_ROOT,*_PATH,*_PREFIX,*_VERSION,*_VER,MPI_COMPILER,MPI_SUFFIX,MPI_SYSCONFIG,MPI_RUN,"
    "MPI_*_MOD_DIR,MPI_PYTHON*";

static const char for_optional_parts[] =
    "OMP_*,GOMP_*,KMP_*,LIBOMP_*,MKL_*,OPENBLAS_*,GOTO*,BLIS_*,FLEXIBLAS*,ROMIO_*,MPIO_*,NCCL_*,"
    "RCCL_*,UCC_*,HCOLL_*,SHARP_*,PSM*,HFI_*,IPATH_*,MLX5_*,RDMAV_*,PAMI_*,HWLOC_*,MPI_*,PMI*,"
    "OPAL_*,OMPI_MCA_io*,OMPI_MCA_fs*,OMPI_MCA_fcoll*,OMPI_MCA_osc*,*MPIIO*,*_hcoll_*,*_GPU_*,*_"
    "cuda_*";

static const char places[] = /* in capitals */
    "*DEVICE*,*_DEV,*_DEVS,*HCA*,*_NIC_*,*_NIC,*IFACE*,*IFNAME*,*_IF_*CLUDE,*_UNIT,*_PORT*,*GID_"
    "INDEX,"
    "*PLACES,*AFFINITY,*CPU*_LIST,*CPUSET*,*CPU_MAPPING,*FILE*,*DIR,*TMP*,*HOSTNAME*,*RANK,*_ID,*"
    "CORETYPE,*_L2_SIZE";

/* Of one word of a name, in capitals. */
static const char secret_words[] =
    "*KEY,*KEYS,KEYFILE,*TOKEN*,*SECRET*,*PASSW*,PASSPHRASE,PASS,PWD,PW,CRED,CREDS,*CREDENTIAL*,"
    "*AUTH,AUTHORIZATION,*COOKIE*,UUID,JWT,BEARER,PRIVATE,CERT,PSK,NONCE";
static const char harmless_words[] = "PKEY,RKEY,LKEY,MKEY"; /* InfiniBand's are small numbers */
static const char secret_values[] = "*-----BEGIN*,EYJ*.*.*,GHP_*,GHO_*,GHS_*,GITHUB_PAT_*,GLPAT-*,"
                                    "XOX*-*,SK-*,SK_LIVE_*,AKIA*,BEARER *,*://*:*@*";
static const char secret_assignments[] = "TOKEN=,SECRET=,PASSWORD=,PASSWD=,_KEY=,APIKEY=";

static int capital(char letter)
{
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

static bool fits_one(const char *text, const char *end, const char *pattern, bool any_case)
{
    const char *star = NULL, *resume = NULL;
    while (text < end) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = text;
            if (!*pattern || *pattern == ',')
                return true;
        } else if (*pattern != ',' && *pattern == (any_case ? capital(*text) : *text)) {
            pattern++, text++;
        } else if (star) {
            pattern = star;
            text = ++resume;
        } else {
            return false;
        }
    }
    pattern += *pattern == '*';
    return !*pattern || *pattern == ',';
}

static const char *next_item(const char *list)
{
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : NULL;
}

static bool fits(const char *text, size_t length, const char *patterns, bool any_case)
{
    for (; patterns; patterns = next_item(patterns)) {
        if (fits_one(text, text + length, patterns, any_case))
            return true;
    }
    return false;
}

bool name_fits(const char *name, const char *patterns)
{
    return fits(name, strcspn(name, "="), patterns, false);
}

static bool has_users_prefix(const char *name)
{
    for (const char *item = getenv("MPIT_RECORD"); item; item = next_item(item)) {
        item += strspn(item, " ");
        size_t length = strcspn(item, ",*= ");
        if (length && strncmp(name, item, length) == 0)
            return !name_fits(name, "MPIT_*,LD_PRELOAD");
    }
    return false;
}

bool recorded_has_known_prefix(const char *name)
{
    return name_fits(name, settings);
}

bool recorded_unless_secret(const char *name)
{
    return (name_fits(name, settings) || has_users_prefix(name)) && !name_fits(name, per_rank);
}

bool recorded_name(const char *name)
{
    return recorded_unless_secret(name) && !recorded_is_secret(name, NULL);
}

static bool has_secret_word(const char *name)
{
    for (size_t length; *name && *name != '='; name += length + (name[length] == '_')) {
        length = strcspn(name, "_=");
        if (fits(name, length, secret_words, true) && !fits(name, length, harmless_words, true))
            return true;
    }
    return false;
}

/* Letters and digits that keep alternating, as no word, size or list of devices does. A UUID's
 * dashes do not end a run. Spack puts a hash in every path, but never one with capitals. */
static bool has_random_run(const char *value)
{
    enum { DIGIT = 1, SMALL = 2, CAPITAL = 4, LEAST_LENGTH = 20, LEAST_CHANGES = 6 };
    bool is_path = *value == '/';
    unsigned length = 0, changes = 0, kinds = 0, last = 0, dashless = 0;
    uint64_t seen = 0;
    for (; *value; value++) {
        char c = *value;
        unsigned kind = c >= '0' && c <= '9'   ? DIGIT
                        : c >= 'a' && c <= 'z' ? SMALL
                        : c >= 'A' && c <= 'Z' ? CAPITAL
                                               : 0;
        bool joins = !is_path && dashless >= 4 && (c == '-' || c == '+' || c == '/');
        dashless = kind ? dashless + 1 : 0;
        if (!kind && !joins)
            length = changes = kinds = last = 0, seen = 0;
        if (!kind)
            continue;
        changes += last && kind != last;
        kinds |= last = kind;
        seen |= UINT64_C(1) << (c & 63);
        if (++length >= LEAST_LENGTH && changes >= (kinds & DIGIT ? LEAST_CHANGES : 12) &&
            __builtin_popcountll(seen) >= 9 && (!is_path || kinds == (DIGIT | SMALL | CAPITAL)))
            return true;
    }
    return false;
}

static bool assigns_a_secret(const char *value)
{
    for (const char *at = value; (at = strchr(at, '=')); at++) {
        for (const char *item = secret_assignments; item; item = next_item(item)) {
            size_t length = strcspn(item, ",");
            if ((size_t)(at + 1 - value) >= length && fits_one(at + 1 - length, at + 1, item, true))
                return true;
        }
    }
    return false;
}

bool recorded_is_secret(const char *name, const char *value)
{
    return has_secret_word(name) || (value && (fits(value, strlen(value), secret_values, true) ||
                                               assigns_a_secret(value) || has_random_run(value)));
}

bool recorded_made_by_launcher(const char *name)
{
    return name_fits(name, made_by_launchers);
}

bool recorded_is_for_our_launcher(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(for_launchers); i++) {
        if (name_fits(name, for_launchers[i].reads) && getenv(for_launchers[i].sign))
            return true;
    }
    return false;
}

bool recorded_may_be_for_our_launcher(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(for_launchers); i++) {
        if (name_fits(name, for_launchers[i].may_read) && getenv(for_launchers[i].sign))
            return true;
    }
    return false;
}

bool recorded_is_edited_by_mpit(const char *name, const char *value)
{
    if (name_fits(name, "OMPI_MCA_orte_launch_agent"))
        return strstr(value, "/lib/mpit/with-shim ") != NULL;
    return name_fits(name, "OMPI_MCA_mca_base_env_list*,SRUN_EXPORT_ENV,PMIX_MCA_pmdl_*") &&
           strstr(value, "MPIT_");
}

bool recorded_is_for_a_launcher(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(for_launchers); i++) {
        if (name_fits(name, for_launchers[i].reads))
            return true;
    }
    return false;
}

bool recorded_is_for_optional_part(const char *name)
{
    return name_fits(name, for_optional_parts);
}

bool recorded_names_a_place(const char *name)
{
    return fits(name, strcspn(name, "="), places, true);
}

bool recorded_is_for_tools(const char *name)
{
    return name_fits(name, for_tools) && !name_fits(name, "*_MCA_*,MPIR_CVAR_*,*_AS_ROOT");
}
