#include "util/task.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include "util/base.h"

enum { STACK_SIZE = 1 << 20 };

struct task {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t returned;
    bool done;
    int64_t started;
    void (*run)(void *);
    size_t size;
    max_align_t data[];
};

static void *run_task(void *context)
{
    struct task *task = context;
    task->run(task->data);
    pthread_mutex_lock(&task->lock);
    task->done = true;
    pthread_mutex_unlock(&task->lock);
    pthread_cond_signal(&task->returned);
    return NULL;
}

/* The thread takes no signals, which are meant for the one that goes on working. */
struct task *task_start(void (*run)(void *), const void *data, size_t size)
{
    struct task *task = malloc(sizeof *task + size);
    if (!task)
        return NULL;
    *task = (struct task){
        .lock = PTHREAD_MUTEX_INITIALIZER, .started = clock_ns(), .run = run, .size = size};
    memcpy(task->data, data, size);
    pthread_condattr_t clock;
    pthread_condattr_init(&clock);
    pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
    pthread_cond_init(&task->returned, &clock);

    pthread_attr_t attributes;
    sigset_t all, before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&task->thread, &attributes, run_task, task);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!error)
        return task;
    free(task);
    errno = error;
    return NULL;
}

int64_t task_started(const struct task *task)
{
    return task->started;
}

bool task_finish(struct task **task, void *data, int64_t deadline)
{
    struct task *it = *task;
    if (!it)
        return false;
    struct timespec until = {deadline / NS_PER_S, deadline % NS_PER_S};
    pthread_mutex_lock(&it->lock);
    while (!it->done && clock_ns() < deadline)
        pthread_cond_timedwait(&it->returned, &it->lock, &until);
    bool done = it->done;
    pthread_mutex_unlock(&it->lock);
    if (!done)
        return false;
    pthread_join(it->thread, NULL);
    memcpy(data, it->data, it->size);
    free(it);
    *task = NULL;
    return true;
}
