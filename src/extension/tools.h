/* tools.h: calls a tool: its checks, its hooks, the gate, and its handler. */
#pragma once

#include "extension/registry.h"

/* tools.describe, tools.list, tools.call and events.emit. */
void kerf_tools_add_services(KerfRegistry *registry);

/* Whether its effect is to write or to execute. */
gboolean kerf_tool_may_change(const cJSON *definition);

/* Whether some tool's name matches `pattern`, in which * stands for any text, or may come to. */
gboolean kerf_tools_match(KerfRegistry *registry, const char *pattern);

/* The roster, once extensions have had their chance to finish loading `name`, or NULL for all. */
KerfRoster *kerf_tools_await(KerfRegistry *registry, const char *name, GCancellable *cancellable);

/* Checks `arguments` and runs the tool. A failure is a result too, worded for the model:
 * {text, error, summary?, data?, images?}. */
cJSON *kerf_tools_call(KerfRegistry *registry, KerfTicket *ticket, const char *name,
                       const cJSON *arguments);
