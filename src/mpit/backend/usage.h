/* Fills in net/page-usage.h. */
#ifndef MPIT_BACKEND_USAGE_H
#define MPIT_BACKEND_USAGE_H

void usage_before_init(void);
void usage_after_init(void);
/* Before the library closes its sockets. */
void usage_at_end(void);
/* That was not the end after all. */
void usage_resume(void);

#endif
