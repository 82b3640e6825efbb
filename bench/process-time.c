/* process-time PID...: the nanoseconds of processor time that they have used between them. /proc
 * has that only in hundredths of a second, or only for the threads that are still alive. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    long long sum = 0;
    for (int i = 1; i < argc; i++) {
        clockid_t clock;
        struct timespec used;
        if (clock_getcpuclockid((pid_t)strtol(argv[i], NULL, 10), &clock) ||
            clock_gettime(clock, &used))
            return 1;
        sum += used.tv_sec * 1000000000LL + used.tv_nsec;
    }
    printf("%lld\n", sum);
    return 0;
}
