/* A checksum of the sources of all that runs in or beside a rank. Parts that share memory or
 * structures work together only if theirs is the same. */
#ifndef MPIT_UTIL_BUILD_ID_H
#define MPIT_UTIL_BUILD_ID_H

extern const char build_id[];

#endif
