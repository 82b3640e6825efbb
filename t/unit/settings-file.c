#include "settings/file.h"

#include "unit.h"

/* What counts, as "a=<1>"; the line of each setting that only a shell could tell, as "unknown:3";
 * and then each remark's kind and line. */
static void assert_gives(const char *path, const char *text, const char *wanted, unsigned line)
{
    static const char *const kinds[] = {[REMARK_WRONG] = "wrong", [REMARK_SKIPPED] = "skipped"};
    struct settings_file file = {.path = path};
    struct buffer got = {0};
    settings_file_parse(&file, text, strlen(text));
    FOR_EACH (setting, file.settings) {
        if (!setting->idle && !setting->shadowed_by && !setting->expands && !setting->conditional)
            buffer_printf(&got, "%s%s=<%s>", got.size ? " " : "", setting->name, setting->value);
    }
    FOR_EACH (setting, file.settings) {
        if (!setting->idle && !setting->shadowed_by &&
            (setting->expands || setting->conditional || setting->one_program))
            buffer_printf(&got, "%sunknown:%zu", got.size ? " " : "", setting->line);
    }
    FOR_EACH (remark, file.remarks)
        buffer_printf(&got, "%s%s:%zu", got.size ? " " : "", kinds[remark->kind], remark->line);
    unit_assert_text(buffer_text(&got), wanted, __FILE__, line);
    buffer_free(&got);
    settings_file_free(&file);
}

#define NAMED(path, text, wanted) assert_gives(path, text, wanted, __LINE__)
#define GIVES(text, wanted) NAMED("file", text, wanted)
#define A "OMPI_MCA_a"
#define B "OMPI_MCA_b"

static void parameter_and_tune_files(void)
{
    GIVES("// one\n/* two\nc = 3 */\na = 1 // why\nb = //x /* why\nd = 4 */", "a=<1> b=<//x>");
    GIVES("a = 1\n/* open\nb = 2", "a=<1> wrong:2");
    GIVES("plm_rsh_agent = srun\nb=2", "plm_rsh_agent=<srun> b=<2>");
    GIVES("--mca a 1 -mca b 'x y' # why\n-x " B "2=3 -x PATH \\\n --mca a 4\nc=5",
          "b=<x y> " B "2=<3> a=<4> c=<5>");
    GIVES("--mca a\n--bind-to core\n--mca b --mca c 1", "c=<1> wrong:1 wrong:2 wrong:3");
}

static void mpich_conf(void)
{
    static const char twice[] = "MPIR_CVAR_A=1\nUCX_TLS=sm\nMPIR_CVAR_A=2\n";
    NAMED("/etc/mpich.conf", twice, "MPIR_CVAR_A=<1>");
    GIVES("MPIR_CVAR_A=1\nMPIR_CVAR_A=2\n", "MPIR_CVAR_A=<2>");
    GIVES("MPIR_CVAR_A=1\nMPIR_CVAR_A:force=2\nMPIR_CVAR_A=3", "MPIR_CVAR_A=<2>");
}

static void the_environment_of_a_script(void)
{
    GIVES("export " A "=1 " B "='it'\\''s' OMP_NUM_THREADS=4 MPICH_CC=gcc",
          A "=<1> " B "=<it's> OMP_NUM_THREADS=<4>");
    GIVES(A "=1\n" B "=2\nexport " A "\nmpirun ./a", A "=<1>");
    GIVES("set -a\n" A "=\"x \\\"y\\\"\" # why\nmpirun ./a", A "=<x \"y\">");
    GIVES("setenv " A " 1\nsetenv " B " 2\nunsetenv " B, A "=<1> unknown:2");
    GIVES("export " A "=1; unset " A "\nmpirun ./a\nexport " B "=2", "unknown:1");
    GIVES("export " A "=1\n" A "=2 time mpirun ./a >out 2>&1", A "=<2>");
    GIVES("env " A "=1 ./launch ./a", A "=<1>");
    GIVES("#SBATCH --export=ALL," A "=1\n# export " B "=2\nsrun ./a", A "=<1>");
    GIVES("export I_MPI_ADJUST_BCAST='1:0-9;2'", "I_MPI_ADJUST_BCAST=<1:0-9;2>");
    GIVES("export MPIR_CVAR_A=1\nexport MPICH_A=2", "MPIR_CVAR_A=<1>");
}

static void the_options_of_a_launcher(void)
{
    GIVES("export " A "=1\nmpirun -n $N --mca a 2 \\\n -x " B "=3 ./app --mca c 4",
          "a=<2> " B "=<3>");
    GIVES("export MPICH_A=0\nmpiexec -genv MPICH_A 1 -env MPICH_B=2 ./a",
          "MPICH_A=<1> MPICH_B=<2>");
    GIVES("export " A "=1\nsrun --export=" B "=2 ./a", B "=<2>");
    GIVES("echo mpirun --mca a 1\n$MPIRUN --mca b 2 ./a", "b=<2>");
    GIVES("mpirun --oversubscribe app --mca a 1 : --mca b 2 app", "b=<2>");
    GIVES("srun -N 1 mpirun --mca a 1 app", "a=<1>");
    GIVES("$MPIRUN 4 --mca a 1 app", "a=<1>");
    GIVES("flux run -n4 --env=MPICH_A=1 app --env=MPICH_B=2", "MPICH_A=<1>");
    GIVES("aprun -n 4 -e MPICH_A=1 app", "MPICH_A=<1>");
    GIVES("jsrun -e individual -EMPICH_A=1 app", "MPICH_A=<1>");
    GIVES("mpirun --mca a 1 --mca a 2 ./a", "a=<2> wrong:1");
    GIVES("mpiexec -env MPICH_A 1 ./a : ./b", "MPICH_A=<1> unknown:1");
    GIVES("mpirun --mca a 1 ./a\nmpirun --mca a 1 ./b", "a=<1> a=<1>");
    GIVES("mpirun --mca a 1 ./a\nmpirun --mca a 2 ./b", "a=<1> a=<2>");
}

static void what_only_a_shell_knows(void)
{
    GIVES("export " A "=$(touch x; echo ')')\nexport " B "='$x'", B "=<$x> unknown:1");
    GIVES("export " A "=1\nmpirun --mca a \"${X:-2}\" ./a", "unknown:2");
    GIVES("export " A "=1\nif true; then\n export " A "=2\nfi\nmpirun ./a", "unknown:3 unknown:1");
    GIVES("[ -n x ] && export " A "=1\nexport " B "=2\nmpirun ./a", B "=<2> unknown:1");
    GIVES("case x in\n a) export " A "=1;;\n *) mpirun ./a;;\nesac", "unknown:2");
    GIVES("f() {\n export " A "=1\n}\nmpirun ./a", "unknown:2");
    GIVES("for n in 1 2; do\n export " A "=1\n mpirun -n $n ./a\ndone", A "=<1>");
    GIVES("if ($x) then\n setenv " A " 1\nelse if ($y) then\n echo\nendif\nsetenv " B " 2",
          B "=<2> unknown:2");
    GIVES("if ($x) setenv " A " 1\nsetenv " B " 2", B "=<2> unknown:1");
    GIVES("OPTIONS='--mca a 1'\nmpirun $OPTIONS ./a", "a=<1>");
    GIVES("module load mpi\ncat <<-'END' >x\nexport " A "=1\n\tEND\nexport " B "=2",
          B "=<2> skipped:1 skipped:3");
    GIVES("#!/bin/sh\nexport " A " = 1\nexport " B "='2\n", "wrong:2 wrong:3");
}

SUITE("settings-file", TEST(parameter_and_tune_files), TEST(mpich_conf),
      TEST(the_environment_of_a_script), TEST(the_options_of_a_launcher),
      TEST(what_only_a_shell_knows))
