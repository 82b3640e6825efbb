/* Opens the back end so that it, and its plugin, can use a library that was loaded by dlopen.
 * Linking them through the loader would make the library global, and keep dlclose from unloading
 * it. So they are opened with its symbols unresolved, and those are filled in here. For that,
 * the back end may call the library's functions, but not take their addresses. */
#ifndef MPIT_FRONT_MODULES_H
#define MPIT_FRONT_MODULES_H

/* NULL if it cannot be loaded. */
void *module_open_backend(const char *path);

#endif
