/* services.h: the services of this layer. They borrow the gate or the registry. */
#pragma once

#include "extension/registry.h"

/* fs.*, changes.propose and output.save. */
void kerf_services_add_files(KerfServices *services, KerfGate *gate);

/* process.*. */
void kerf_services_add_processes(KerfServices *services, KerfGate *gate);

/* The service process.run, for a layer that runs it on another thread. */
cJSON *kerf_services_run_process(const KerfServiceRequest *request, gpointer gate, GError **error);

/* The object `env` of a request as NAME=value pairs. */
GStrv kerf_services_read_environment(const KerfServiceRequest *request, GError **error);

/* The folder that its `cwd` names. */
KerfWorkspace *kerf_services_choose_machine(const KerfServiceRequest *request, KerfGate *gate);
KerfFileInfo *kerf_services_find_cwd(const KerfServiceRequest *request, KerfWorkspace *workspace,
                                     GError **error);

/* How a process ended: {end, exit_code, limit?}. */
cJSON *kerf_services_describe_exit(KerfExit exit);

/* server.*. */
void kerf_services_add_servers(KerfServices *services, KerfGate *gate);

/* Those that concern the calling extension itself: tools.set, commands.set, worker.start,
 * settings.get and ui.*. */
void kerf_services_add_own(KerfRegistry *registry);
