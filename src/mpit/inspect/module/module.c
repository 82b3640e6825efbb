#include "mpit/inspect/module.h"

#include "mpit/inspect/module/list.h"
#include "mpit/inspect/module/watch.h"
#include "mpit/inspect/module/workload.h"

const struct inspect_module mpit_inspect_module = {list_guarded, workload_run, watch_begin,
                                                   watch_phase, watch_end};
