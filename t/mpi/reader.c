/* reader [WORD NAME]...: passes a megabyte round a ring, and then does what the words say.
 *   read, secure   asks for that variable
 *   thread         does so from four threads at once
 *   signal         does so in a signal handler, while it is also doing so outside
 *   edit           overwrites its value in place, and then asks for it
 *   open, deep     loads the library NAME, the second with RTLD_DEEPBIND, and calls its ask()
 *   file           writes the file NAME through MPI
 *   die            is killed; it takes a NAME too
 *   after          asks for the variable after MPI_Finalize
 * Rank 0 prints what it got. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

static const char *volatile in_constructor, *volatile in_handler, *volatile name;
static volatile sig_atomic_t signals;

__attribute__((constructor)) static void construct(void)
{
    in_constructor = getenv("APP_CONSTRUCTOR");
}

static void *ask_often(void *unused)
{
    char *value = unused;
    for (int i = 0; i < 5000; i++)
        value = getenv(name);
    return value;
}

static void on_signal(int signal)
{
    (void)signal;
    in_handler = getenv(name);
    signals++;
}

static const char *from_threads(void)
{
    pthread_t threads[4];
    void *value = NULL;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, ask_often, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], &value);
    return value;
}

static const char *from_handler(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (signals < 50)
        in_constructor = getenv("APP_NOT_SET");
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return in_handler;
}

static const char *from_library(int mode)
{
    void *library = dlopen(name, RTLD_LAZY | mode);
    const char *(*ask)(void) = library ? dlsym(library, "ask") : NULL;
    const char *value = ask ? ask() : dlerror();
    if (library)
        dlclose(library);
    return value;
}

static const char *act(const char *word)
{
    MPI_File file;
    if (strcmp(word, "edit") == 0) {
        char *value = getenv(name);
        if (value)
            *value = 'X';
        return getenv(name);
    }
    if (strcmp(word, "file") == 0) {
        MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                      &file);
        MPI_File_close(&file);
        return "written";
    }
    if (strcmp(word, "die") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
        raise(SIGKILL);
    }
    return strcmp(word, "read") == 0     ? getenv(name)
           : strcmp(word, "secure") == 0 ? secure_getenv(name)
           : strcmp(word, "thread") == 0 ? from_threads()
           : strcmp(word, "signal") == 0 ? from_handler()
           : strcmp(word, "after") == 0  ? "later"
                                         : from_library(*word == 'd' ? RTLD_DEEPBIND : 0);
}

int main(int argc, char **argv)
{
    static char out[1 << 17], in[sizeof out];
    int rank, size, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 8; i++)
        MPI_Sendrecv(out, sizeof out, MPI_BYTE, (rank + 1) % size, 0, in, sizeof in, MPI_BYTE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 1; i + 1 < argc; i += 2) {
        name = argv[i + 1];
        const char *value = act(argv[i]);
        if (rank == 0)
            printf("%s%s", i > 1 ? " " : "", value ? value : "-");
    }
    MPI_Finalize();
    for (int i = 1; i + 1 < argc; i += 2) {
        if (strcmp(argv[i], "after") == 0)
            in_handler = getenv(argv[i + 1]);
    }
    return 0;
}
