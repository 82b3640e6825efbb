/* What a site may have set up; see docs/site.md. Jobs are silent if any of it is wrong. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor/doctor.h"
#include "store/bound.h"
#include "util/base.h"

static void check_drop_folder(struct doctor *doctor, const char *path)
{
    struct stat folder;
    if (access(SAY(doctor, "%s/.", path), W_OK | X_OK) < 0 || stat(path, &folder) < 0) {
        const char *cause = SAY(doctor, "cannot write in %s: %s", path, strerror(errno));
        explain(doctor_find(doctor, GRADE_WARNING, "site", "jobs will leave no summary"), cause,
                "have MPIT_SITE_DIR made with mode 3773, and the staff's group");
    } else if ((folder.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH) {
        explain(
            doctor_find(doctor, GRADE_WARNING, "site", "users can remove each other's summaries"),
            SAY(doctor, "%s lacks the sticky bit", path), "chmod 3773 it");
    } else {
        doctor_find(doctor, GRADE_OK, "site", "jobs leave a summary in %s", path);
    }
}

void check_site(struct doctor *doctor)
{
    struct bound bound;
    struct mpit_error err;
    const char *off = SAY(doctor, "%s/lib/mpit/off", doctor->tree);
    const char *folder = text_or(getenv("MPIT_SITE_DIR"), "");
    if (access(off, F_OK) == 0)
        explain(doctor_find(doctor, GRADE_WARNING, "site", "only the jobs of mpit-run are watched"),
                SAY(doctor, "%s exists", off), "start jobs with mpit-run, or remove that file");
    if (*folder)
        check_drop_folder(doctor, folder);
    if (bound_read(&bound, &err) < 0)
        explain(doctor_find(doctor, GRADE_WARNING, "site", "a bound on the logs does nothing"),
                SAY(doctor, "%s", err.text), "give a number and a unit");
}
