/* An error is a sentence for the user. Only a command's main prints it. */
#ifndef MPIT_UTIL_ERROR_H
#define MPIT_UTIL_ERROR_H

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

struct mpit_error {
    char text[1024];
};

/* Accepts a NULL err and keeps errno. The arguments may include err->text. */
PRINTF_LIKE(2, 3) void error_set(struct mpit_error *err, const char *format, ...);

/* error_set() as an expression worth -1, for `return FAIL(err, ...)`. */
#define FAIL(err, ...) (error_set(err, __VA_ARGS__), -1)

#endif
