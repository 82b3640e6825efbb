/* Makes a waiting rank sleep instead of spin, so that five ranks can share two cores. Open MPI
 * yields when it is idle; MPICH never does, but polls UCX. For one file of a program to include. */
#ifndef MPIT_T_IDLE_SLEEP_H
#define MPIT_T_IDLE_SLEEP_H

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

static void sleep_now_and_then(void)
{
    static unsigned polls;
    if (!polls)
        prctl(PR_SET_TIMERSLACK, 1000);
    if (++polls % 32 == 0)
        nanosleep(&(struct timespec){0, 30000}, NULL);
}

int sched_yield(void)
{
    sleep_now_and_then();
    return 0;
}

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*library)(void *);
    if (!library)
        library = (unsigned (*)(void *))dlsym(RTLD_NEXT, __func__);
    sleep_now_and_then();
    return library ? library(worker) : 0;
}

/* The MPICH builds that have several network layers would otherwise pick another. */
__attribute__((constructor)) static void prefer_ucx(void)
{
    setenv("MPIR_CVAR_CH4_NETMOD", "ucx", 0);
}

#endif
