/* What the family's MPI_T does not tell: the names of a variable's values, and its address. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "mpich/family.h"

/* 4.0 joins a description's lines with nothing between them ("...algorithmauto - Internal"), so a
 * name's start can only be found by knowing the names. A prefix is looked for separately. */
static const char *const known_names[] = {"all",
                                          "auto",
                                          "bcast",
                                          "binomial",
                                          "blocked",
                                          "brucks",
                                          "dissemination",
                                          "error",
                                          "flat",
                                          "inplace",
                                          "linear",
                                          "local_gather_remote_bcast",
                                          "local_gather_remote_send",
                                          "local_reduce_remote_send",
                                          "long",
                                          "mpir",
                                          "naive",
                                          "nb",
                                          "noncommutative",
                                          "none",
                                          "pairwise",
                                          "pairwise_exchange",
                                          "pairwise_sendrecv_replace",
                                          "percoll",
                                          "permuted_sendrecv",
                                          "print",
                                          "recexch",
                                          "recexch_doubling",
                                          "recexch_halving",
                                          "recexch_multiple_buffer",
                                          "recexch_reduce_scatter_recexch_allgatherv",
                                          "recexch_single_buffer",
                                          "recursive_doubling",
                                          "recursive_halving",
                                          "reduce_exchange_bcast",
                                          "reduce_scatter_allgather",
                                          "reduce_scatter_gather",
                                          "release_gather",
                                          "remote_gather_local_bcast",
                                          "remote_reduce_local_bcast",
                                          "remote_reduce_local_scatter",
                                          "remote_reduce_local_scatterv",
                                          "remote_send_local_bcast",
                                          "remote_send_local_scatter",
                                          "ring",
                                          "scatter_recursive_doubling_allgather",
                                          "scatter_ring_allgather",
                                          "scattered",
                                          "scatterv_recexch_allgatherv",
                                          "short",
                                          "silent",
                                          "smp",
                                          "tree",
                                          NULL};
static const char *const known_prefixes[] = {"sched_", "tsp_", "gentran_", NULL};

/* The length of the longest of the words that the text from start to end finishes with. */
static size_t longest_ending(const char *start, const char *end, const char *const *words)
{
    size_t longest = 0;
    for (; *words; words++) {
        size_t length = strlen(*words);
        if (length > longest && length <= (size_t)(end - start) &&
            memcmp(end - length, *words, length) == 0)
            longest = length;
    }
    return longest;
}

/* The length of the value's name that ends at `end`, or 0 if this dash follows no name. */
static size_t name_before(const char *description, const char *end)
{
    if (!strchr(description, '\n')) {
        size_t length = longest_ending(description, end, known_names);
        return length ? length + longest_ending(description, end - length, known_prefixes) : 0;
    }
    const char *start = end;
    while (start > description && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    return start > description && start[-1] == '\n' ? (size_t)(end - start) : 0;
}

/* An enumeration's description has a "name - meaning" line for each value, in order. */
bool mpich_choices(const char *name, const char *description, char *choices, size_t room)
{
    if (strcmp(name, "MPIR_CVAR_UCX_DT_RECV") == 0) /* a bool that lists true first */
        return false;
    size_t used = 0;
    int count = 0;
    for (const char *dash = description; (dash = strstr(dash, " - ")); dash += 3) {
        const char *end = dash;
        while (end > description && end[-1] == ' ')
            end--;
        size_t length = name_before(description, end);
        if (!length && !strchr(description, '\n'))
            return false; /* every later number would be off by one */
        if (length)
            used += (size_t)snprintf(choices + used, room - used, "%s%d=%.*s", count ? "," : "",
                                     count, (int)length, end - length);
        count += length > 0;
        if (used >= room)
            return false;
    }
    return count > 1;
}

/* A handle starts with the address, or with a small tag and then the address when the library
 * checks errors (MPIR_T_cvar_handle_t in src/include/mpitimpl.h). */
void *mpich_storage(int index, const void *handle)
{
    (void)index;
    struct {
        union {
            unsigned tag;
            void *address;
        };
        void *address_after_tag;
    } start;
    memcpy(&start, handle, sizeof start);
    return start.tag < 16 ? start.address_after_tag : start.address;
}
