/* The GNU build id of a program or shared library on disk. */
#ifndef MPIT_UTIL_FILE_BUILD_ID_H
#define MPIT_UTIL_FILE_BUILD_ID_H

#include "util/text.h"

/* In lower-case hex. It is empty if the file has none, or is not a 64-bit ELF file. */
struct phrase file_build_id(const char *path);

#endif
