/* services.h: the services that reach the workspace, all through the gate, which they borrow. */
#pragma once

#include "extension/host.h"

/* fs.*, changes.propose and output.save. */
void kerf_services_add_files(KerfServices *services, KerfGate *gate);

/* process.*. */
void kerf_services_add_processes(KerfServices *services, KerfGate *gate);

/* The service process.run, for a layer that runs it on another thread. */
cJSON *kerf_services_run_process(const KerfServiceRequest *request, gpointer gate, GError **error);
