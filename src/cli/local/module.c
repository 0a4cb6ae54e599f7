#include "download.h"
#include "server.h"

__attribute__((visibility("default")))
const KerfLocalOps kerf_local_ops = { kerf_download, kerf_server_start, kerf_server_stop };
