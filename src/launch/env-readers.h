/* What is known of code that can take a variable from the environment without calling getenv. */
#ifndef MPIT_LAUNCH_ENV_READERS_H
#define MPIT_LAUNCH_ENV_READERS_H

#include <stdbool.h>

/* What an object's reference to a symbol gives away. */
enum env_symbol {
    ENV_SYMBOL_NONE,
    ENV_SYMBOL_ENVIRON, /* it can go through the whole environment */
    ENV_SYMBOL_UCX,     /* it uses that layer */
    ENV_SYMBOL_LIBFABRIC,
};

enum env_symbol env_symbol_named(const char *name);
/* An object is named by its file, without the folder. */

/* For one that refers to `environ`: false only if it is known to leave this variable alone. */
bool env_object_may_take(const char *object, const char *variable);
/* Whether it is no part of an MPI library, yet uses the layer that this variable is for. */
bool env_object_shares_layer(const char *object, enum env_symbol symbol, const char *variable);

#endif
