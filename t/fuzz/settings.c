/* Any bytes as a settings file of each form, and as a rules file. Every line that a reader or
 * mpit-check names must be one that the file has. */
#include <stdlib.h>

#include "settings/check.h"
#include "util/base.h"

static struct variable variables[] = {
    {"coll_tuned_use_dynamic_rules", "bool", 1, .value = "0", .choices = "0=false,1=true"},
    {"coll_tuned_bcast_algorithm", "int", 1, .value = "0", .choices = "0=ignore,3=pipeline"},
    {"coll_tuned_barrier_algorithm", "int", 1, .value = "0", .choices = "0=ignore,5=two_proc"},
    {"btl_self_eager_limit", "unsigned long", 1, .value = "1024"},
    {"pml", "string", 2048, .value = ""},
};

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    struct report library = {.variables = {{variables, COUNT_OF(variables)}}};
    struct plugin plugin = {&mpit_plugin, "Open MPI", "5.0.7", ""};
    struct check check = {.library = &library, .plugin = &plugin, .path = "fuzzed"};
    struct buffer bytes = {0};
    size_t lines = 1;
    buffer_add(&bytes, data, size);
    for (size_t i = 0; i < size; i++)
        lines += data[i] == '\n' || data[i] == '\r';

    for (enum settings_form form = FORM_UNTOLD; form <= FORM_SCRIPT; form++)
        check_settings(&check, form, &bytes);
    check_looks_like_rules(buffer_text(&bytes));
    check_rules(&check, &bytes);
    FOR_EACH (problem, check) {
        if (problem->line > lines)
            abort();
    }
    check_free(&check);
    buffer_free(&bytes);
    return 0;
}
