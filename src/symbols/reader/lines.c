/* From an address to its functions and source lines. */
#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>

#include "symbols/reader/reader.h"
#include "util/base.h"
#include "util/text.h"

enum { MOST_INLINED = 32, DEEPEST = 200, LONGEST_SYMBOL = 400 };

/* The function that has an address, and then each one that is inlined there. */
struct scopes {
    Dwarf_Addr address;
    Dwarf_Die each[MOST_INLINED];
    size_t count;
};

/* Not dwfl_module_addrdie(), which needs an index that clang does not write. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit, Dwarf_Die *contents)
{
    uint8_t type = 0;
    bool found = dwarf_addrdie(dwarf, address, unit) && dwarf_haspc(unit, address) > 0;
    for (Dwarf_CU *cu = NULL;
         !found && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, unit, NULL) == 0;)
        found = dwarf_haspc(unit, address) > 0;
    if (found && (dwarf_cu_info(unit->cu, NULL, &type, NULL, contents, NULL, NULL, NULL) != 0 ||
                  type != DW_UT_skeleton || !contents->addr))
        *contents = *unit;
    return found;
}

/* A function may be described inside one that does not contain its code, as a lambda or a contained
 * procedure is. Looking `everywhere` finds those, but takes longer. */
/* NOLINTNEXTLINE(misc-no-recursion): it stops at DEEPEST */
static bool find_scopes(struct scopes *scopes, Dwarf_Die *parent, bool everywhere, int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST || dwarf_child(parent, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        bool is_code = is_function || tag == DW_TAG_lexical_block;
        if (is_code && dwarf_haspc(&die, scopes->address) > 0) {
            if (tag == DW_TAG_subprogram)
                scopes->count = 0;
            if (is_function && scopes->count < MOST_INLINED)
                scopes->each[scopes->count++] = die;
            find_scopes(scopes, &die, false, depth + 1);
            return true;
        }
        if ((everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module) &&
            find_scopes(scopes, &die, everywhere, depth + 1))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* A stripped object's nearest name is most often another function's. */
static const char *linker_name(Dwfl_Module *module, Dwarf_Addr address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? name : NULL;
}

/* Only the linker's name has the class or the module. Otherwise the source's is the better one. */
static const char *function_name(Dwarf_Die *die, const char *linked)
{
    const char *name = text_of(die, DW_AT_name);
    linked = text_or(text_of(die, DW_AT_linkage_name),
                     text_or(text_of(die, DW_AT_MIPS_linkage_name), linked));
    if (!name || !linked)
        return text_or(name, linked);
    bool says_more = starts_with(linked, "_Z") || starts_with(linked, "_QM") ||
                     strstr(linked, "_MOD_") || strstr(linked, "_mp_");
    return says_more ? linked : name;
}

static void print_name(Dwarf_Addr address, const char *name, const char *folder, const char *file,
                       Dwarf_Word line)
{
    struct buffer symbol = {0}, out = {0};
    add_readable_name(&symbol, text_or(name, ""));
    if (symbol.size > LONGEST_SYMBOL)
        memcpy(symbol.data + LONGEST_SYMBOL - 3, "...", 4);
    buffer_printf(&out, "%" PRIx64 "\t%" PRIu64 "\t", address, file ? line : 0);
    text_printable(&out, buffer_text(&symbol));
    buffer_printf(&out, "\t");
    if (file && line) {
        if (*file != '/' && folder && *folder == '/') {
            text_printable(&out, folder);
            buffer_printf(&out, "/");
        }
        while (starts_with(file, "./"))
            file += 2;
        text_printable(&out, file);
    }
    if (!out.failed && (name || (file && line)))
        puts(out.data);
    buffer_free(&symbol);
    buffer_free(&out);
}

void print_names(Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    Dwarf_Die unit, contents;
    const char *linked = linker_name(module, address);
    struct scopes scopes = {.address = address - bias};
    if (!dwarf || !find_unit(dwarf, scopes.address, &unit, &contents)) {
        print_name(address, linked, NULL, NULL, 0);
        return;
    }
    if (!find_scopes(&scopes, &contents, false, 0))
        find_scopes(&scopes, &contents, true, 0);

    Dwarf_Line *row = dwarf_getsrc_die(&unit, scopes.address);
    const char *folder = text_of(&unit, DW_AT_comp_dir);
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int number = 0;
    dwarf_lineno(row, &number);
    Dwarf_Word line = (Dwarf_Word)GREATER(number, 0);
    if (!scopes.count)
        print_name(address, linked, folder, file, line);
    for (size_t i = scopes.count; i--;) {
        Dwarf_Die *die = &scopes.each[i];
        Dwarf_Files *files;
        print_name(address, function_name(die, i ? NULL : linked), folder, file, line);
        line = number_of(die, DW_AT_call_line);
        file = line && dwarf_getsrcfiles(&contents, &files, NULL) == 0
                   ? dwarf_filesrc(files, number_of(die, DW_AT_call_file), NULL, NULL)
                   : NULL;
    }
}
