/* The checks of mpit-doctor. Each adds findings, and none prints. */
#ifndef MPIT_DOCTOR_DOCTOR_H
#define MPIT_DOCTOR_DOCTOR_H

#include "doctor/links.h"
#include "model/report.h"
#include "vars/plugin.h"

enum grade { GRADE_OK, GRADE_NOTE, GRADE_WARNING, GRADE_PROBLEM };

struct diagnosis {
    enum grade grade;
    const char *topic; /* one word */
    const char *text;
    const char *cause, *fix; /* a warning or a problem has both */
};

/* Start it zeroed. */
struct doctor {
    struct image image;
    char host[256];
    char tree[PATH_MAX];     /* the folder that holds our bin/ and lib/ */
    bool in_rank;            /* a launcher started us */
    struct object *links;    /* of the program, or else of the MPI library */
    struct report library;   /* has a job row once the MPI library has listed its variables */
    struct plugin plugin;    /* then, its plugin */
    char launcher[PATH_MAX]; /* the one for the self-test, or empty */
    struct report text;      /* owns the findings' words */
    struct {
        struct diagnosis *rows;
        size_t count;
    } findings;
};

/* The result is valid until the next, and takes the cause and the fix. */
PRINTF_LIKE(4, 5)
struct diagnosis *doctor_find(struct doctor *doctor, enum grade grade, const char *topic,
                              const char *format, ...);
/* Text that lasts as long as the findings. */
#define SAY(doctor, ...) report_printf(&(doctor)->text, __VA_ARGS__)
void explain(struct diagnosis *finding, const char *cause, const char *fix);
/* Whether there is a problem on one of these topics, which are joined by commas; NULL for any. */
bool doctor_has_problem(const struct doctor *doctor, const char *topics);
const char *doctor_chain(struct doctor *doctor, const struct object *object);
void doctor_free(struct doctor *doctor);

/* check-mpi.c. The first fills `links` and `library`, and both arguments may be NULL. */
void check_mpi(struct doctor *doctor, const char *program, const char *mpi);
void check_launcher(struct doctor *doctor, const char *typed);
/* check-links.c */
void check_links(struct doctor *doctor);
void check_own_files(struct doctor *doctor);
/* check-site.c */
void check_site(struct doctor *doctor);
/* check-host.c */
void check_shim(struct doctor *doctor);
void check_logs(struct doctor *doctor);
void check_network(struct doctor *doctor);
void check_watchpoints(struct doctor *doctor);
void check_verbs(struct doctor *doctor);
/* self-test.c */
void self_test(struct doctor *doctor);
/* print.c */
void doctor_print(struct doctor *doctor, bool with_libraries);
void doctor_print_json(struct doctor *doctor, bool with_libraries);

#endif
