#include "util/build-id.h"

const char build_id[] =
#include "gen/build-id.inc"
    ;
