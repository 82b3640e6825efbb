/* The parts of lib/mpit/symbols, the program in which libdw reads one object's names. */
#ifndef MPIT_SYMBOLS_READER_H
#define MPIT_SYMBOLS_READER_H

#include <elfutils/libdwfl.h>

#include "util/buffer.h"

/* Adds a linker's name as the programmer wrote it. */
void add_readable_name(struct buffer *out, const char *name);
/* Prints a line for the function that has this address, and for each that it was inlined into. */
void print_names(Dwfl_Module *module, Dwarf_Addr address);

#endif
