/* Looking into a shared library without loading it, and with libc alone. */
#ifndef MPIT_UTIL_FILE_SYMBOLS_H
#define MPIT_UTIL_FILE_SYMBOLS_H

#include <stdbool.h>

/* Whether the file exports this symbol. */
bool file_defines(const char *path, const char *symbol);

#endif
