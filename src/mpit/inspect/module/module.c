#include "mpit/inspect/module.h"

#include "mpit/inspect/module/list.h"

const struct inspect_module mpit_inspect_module = {.list = list_guarded};
