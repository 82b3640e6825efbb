#include "doctor/doctor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/text.h"

struct diagnosis *doctor_find(struct doctor *doctor, enum grade grade, const char *topic,
                              const char *format, ...)
{
    static struct diagnosis lost;
    char text[2 * PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    size_t count = doctor->findings.count;
    struct diagnosis *rows = reallocarray(doctor->findings.rows, count + 1, sizeof *rows);
    if (!rows) {
        doctor->text.failed = true;
        return &lost;
    }
    rows[count] = (struct diagnosis){grade, topic, .text = report_text(&doctor->text, text)};
    doctor->findings.rows = rows;
    return &rows[doctor->findings.count++];
}

void explain(struct diagnosis *finding, const char *cause, const char *fix)
{
    finding->cause = cause;
    finding->fix = fix;
}

bool doctor_has_problem(const struct doctor *doctor, const char *topics)
{
    FOR_EACH (finding, doctor->findings) {
        if (finding->grade == GRADE_PROBLEM && (!topics || text_in_list(topics, finding->topic)))
            return true;
    }
    return false;
}

const char *doctor_chain(struct doctor *doctor, const struct object *object)
{
    struct buffer chain = {0};
    links_chain(&chain, object);
    const char *text = SAY(doctor, "%s", buffer_text(&chain));
    buffer_free(&chain);
    return text;
}

void doctor_free(struct doctor *doctor)
{
    image_close(&doctor->image);
    links_free(doctor->links);
    report_free(&doctor->library);
    report_free(&doctor->text);
    free(doctor->findings.rows);
}
