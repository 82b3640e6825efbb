/* The program's own writes through MPI_T, passed on to the daemon for the log. */
#ifndef MPIT_BACKEND_WRITES_H
#define MPIT_BACKEND_WRITES_H

/* Moves those made before MPI_Init into the page, where all later ones go at once. */
void writes_publish(void);

#endif
