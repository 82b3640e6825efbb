/* Between libmpit-shim.so, which knows no mpi.h, and the back end that it opens for one ABI. */
#ifndef MPIT_FRONT_FRONT_H
#define MPIT_FRONT_FRONT_H

#include "net/page.h"

#define EXPORTED __attribute__((visibility("default")))

typedef void (*any_function)(void);

/* The calling thread's stats block; until it has one, an idle state that asks for attention. */
extern EXPORTED __thread struct thread_state *mpit_thread __asm__("mpit_lane")
    __attribute__((tls_model("initial-exec")));

struct front {
    const char *build_id;
    const char *library_path, *library_text;
    /* By enum call_id: where a wrapper sends the program's call, and the library's own function.
     * They differ when a tool that does not use the PMPI_ names was preloaded after ours. */
    const any_function *real, *library;
    /* Sends the program's calls of one function to a wrapper, or with NULL to the library. */
    void (*divert)(enum call_id call, any_function wrapper);
    /* Where reads of the environment are noted, which the back end may change; and a switch for
     * the time in which the library reads it only because mpit asks. */
    struct env_log *_Atomic *env_log;
    void (*reading_for_mpit)(bool on);
};

/* The back end's one export. It is called once, before the first wrapped call goes on. */
EXPORTED void mpit_backend_attach(const struct front *front);

#endif
