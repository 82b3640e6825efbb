#include "launch/words.h"

#include <stdio.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"
#include "vars/which-mpi.h"

#define WRAPPERS "env,nice,nohup,numactl,salloc,setsid,stdbuf,taskset,time,timeout"
#define TAKE_TWO "mca,gmca,omca,gomca,prtemca,pmixmca,gpmixmca"
/* Their values could be taken for the program. */
#define TAKE_ONE                                                                                   \
    "x,A,J,p,account,job-name,partition,qos,prolog,epilog,task-prolog,task-epilog,launcher,"       \
    "launcher-exec,bootstrap,bootstrap-exec,launch-agent,debugger,export,app,configfile"

static bool has_beside(const struct launcher *launcher, const char *program)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", launcher->folder, program);
    return access(path, X_OK) == 0;
}

/* mpirun is often a link to one launcher of several. Open MPI 5 and Intel MPI each have one of
 * their own, which only its neighbours give away. */
static struct launcher identify(char **word)
{
    struct launcher launcher = {.word = word};
    char path[PATH_MAX];
    if (!which_program(path, *word) || !realpath(path, launcher.folder))
        return launcher;
    char *name = strrchr(launcher.folder, '/');
    *name++ = '\0';
    launcher.is_orte = same(name, "orterun");
    bool plain = text_in_list("mpirun,mpiexec", name);
    if (text_in_list("orterun,prterun,prte,mpirun.openmpi", name) ||
        (plain && has_beside(&launcher, "ompi_info")))
        launcher.kind = LAUNCHER_OPEN_MPI;
    else if (same(name, "mpiexec.hydra") || (plain && has_beside(&launcher, "mpiexec.hydra")))
        launcher.kind = LAUNCHER_HYDRA;
    else if (same(name, "srun") || same(basename(*word), "srun"))
        launcher.kind = LAUNCHER_SRUN;
    return launcher;
}

struct launcher launcher_find(char **command)
{
    struct launcher found = identify(command);
    for (char **word = command + 1;
         !found.kind && *word && text_in_list(WRAPPERS, basename(*command)); word++)
        found = identify(word);
    return found.kind ? found : (struct launcher){.word = command};
}

bool launcher_option_is(const char *word, const char *names)
{
    return *word == '-' && text_in_list(names, word + strspn(word, "-"));
}

/* There are hundreds of options, and more with each version. So the word after any other one is
 * its value unless that word can be run. */
char **launcher_after_option(char **word)
{
    char path[PATH_MAX];
    if (!*word || **word != '-' || same(*word, "--"))
        return NULL;
    if (!word[1] || strchr(*word, '='))
        return word + 1;
    if (launcher_option_is(*word, TAKE_TWO) ||
        (launcher_option_is(*word, "genv,env") && !strchr(word[1], '=')))
        return word + (word[2] ? 3 : 2);
    if (launcher_option_is(*word, TAKE_ONE))
        return word + 2;
    bool alone = *word[1] == '-' || same(word[1], ":") || which_program(path, word[1]);
    return word + (alone ? 1 : 2);
}
