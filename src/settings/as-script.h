/* Other files that set a job's environment, rewritten as shell scripts with the same line numbers,
 * so that one reader serves them all. What cannot be told from the text becomes an expansion. */
#ifndef MPIT_SETTINGS_AS_SCRIPT_H
#define MPIT_SETTINGS_AS_SCRIPT_H

#include "util/buffer.h"

void script_from_lua(struct buffer *out, const char *text);
void script_from_tcl(struct buffer *out, const char *text);
void script_from_dockerfile(struct buffer *out, const char *text);
/* Lines of a launcher's options, as in its -configfile. */
void script_from_options(struct buffer *out, const char *text);

#endif
