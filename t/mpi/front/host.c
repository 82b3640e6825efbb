/* host STEP...: a program with no MPI of its own, which takes each step in turn.
 *
 *   open:FILE, lazy:FILE, global:FILE, deep:FILE   opens a module in that way
 *   run:FILE                                       prints what its run() returns
 *   close:FILE                                     closes it
 *   find:NAME                                      prints whether dlsym finds the name */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static int open_mode(const char *step)
{
    return !strcmp(step, "lazy")     ? RTLD_LAZY
           : !strcmp(step, "global") ? RTLD_NOW | RTLD_GLOBAL
           : !strcmp(step, "deep")   ? RTLD_NOW | RTLD_DEEPBIND
                                     : RTLD_NOW;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *what = argv[i];
        const char *step = strsep(&what, ":");
        if (!strcmp(step, "find")) {
            printf("%s ", dlsym(RTLD_DEFAULT, what) ? "found" : dlerror() ? "absent" : "null");
            continue;
        }
        int runs = !strcmp(step, "run"), closes = !strcmp(step, "close");
        void *module = dlopen(what, runs || closes ? RTLD_LAZY | RTLD_NOLOAD : open_mode(step));
        if (!module) {
            printf("unloadable ");
            continue;
        }
        if (runs)
            printf("%d ", ((int (*)(void))dlsym(module, "run"))());
        for (int times = runs + 2 * closes; times > 0; times--)
            dlclose(module);
    }
    return 0;
}
