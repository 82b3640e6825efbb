/* C++ and Fortran names, from the linker's forms. */
#include <dlfcn.h>

#include "symbols/reader/reader.h"
#include "util/base.h"

typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);

/* It is opened at the first C++ name, so that other programs neither need it nor wait for it. */
static demangler *find_demangler(void)
{
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1"};
    static demangler *found;
    static size_t tried;
    while (!found && tried < COUNT_OF(libraries)) {
        void *library = dlopen(libraries[tried++], RTLD_LAZY | RTLD_LOCAL);
        found = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
    }
    return found;
}

static bool add_cxx_name(struct buffer *out, const char *name)
{
    demangler *demangle = starts_with(name, "_Z") ? find_demangler() : NULL;
    char *text = demangle ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    if (!text)
        return false;
    buffer_printf(out, "%s", text);
    free(text);
    return true;
}

static bool add_module_procedure(struct buffer *out, const char *name)
{
    static const struct {
        const char *before, *between, *after;
    } forms[] = {
        {"__", "_MOD_", ""}, /* gfortran */
        {"_QM", "P", ""},    /* flang */
        {"", "_mp_", "_"},   /* ifort and ifx */
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!starts_with(name, forms[i].before))
            continue;
        const char *module = name + strlen(forms[i].before);
        const char *end = strstr(module, forms[i].between);
        const char *procedure = end ? end + strlen(forms[i].between) : "";
        int length = (int)strlen(procedure) - (int)strlen(forms[i].after);
        if (end == module || length <= 0 || !same(procedure + length, forms[i].after))
            continue;
        buffer_printf(out, "%.*s::%.*s", (int)(end - module), module, length, procedure);
        return true;
    }
    return false;
}

/* What follows a dot is the compiler's, as in solve.constprop.0 and main._omp_fn.1, and what
 * follows an @ is a version. */
void add_readable_name(struct buffer *out, const char *name)
{
    char *plain = strndup(name, *name ? 1 + strcspn(name + 1, ".@") : 0);
    if (plain && !add_cxx_name(out, plain) && !add_module_procedure(out, plain))
        buffer_printf(out, "%s", plain);
    free(plain);
}
