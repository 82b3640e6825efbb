#include "util/peer.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/base.h"

/* Linux has these from 6.5 and 6.9 on, which is later than many systems' headers. */
#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif
#ifndef PID_FS_MAGIC
#define PID_FS_MAGIC 0x50494446
#endif

struct ucred peer_credentials(int socket)
{
    struct ucred peer = {.pid = -1, .uid = (uid_t)-1};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

uint64_t peer_identity(int socket)
{
    int pid_fd = -1;
    struct statfs system;
    struct stat status;
    getsockopt(socket, SOL_SOCKET, SO_PEERPIDFD, &pid_fd, &(socklen_t){sizeof pid_fd});
    bool has_own_inode = fstatfs(pid_fd, &system) == 0 && system.f_type == PID_FS_MAGIC &&
                         fstat(pid_fd, &status) == 0;
    if (pid_fd >= 0)
        close(pid_fd);
    if (has_own_inode)
        return hash_mix(0, status.st_ino);
    pid_t pid = peer_credentials(socket).pid;
    return pid > 0 && stat("/proc/self/ns/pid", &status) == 0
               ? hash_mix(hash_mix(1, status.st_ino), (uint64_t)pid)
               : 0;
}
