/* registry.h: a session's extensions and their tools. Thread-safe once its services are added. */
#pragma once

#include "extension/host.h"

typedef struct KerfRegistry KerfRegistry;

/* Finds the plugins in `folders`, adding a sentence to `notices` for each that cannot be used.
 * Borrows `gate`. */
KerfRegistry *kerf_registry_new(KerfGate *gate, const char *const *folders, GPtrArray *notices);
void kerf_registry_free(KerfRegistry *registry);

KerfServices *kerf_registry_services(KerfRegistry *registry);

/* The definitions of docs/extensions.md, borrowed: all of them, or one, or NULL. */
const cJSON *kerf_registry_tools(const KerfRegistry *registry);
const cJSON *kerf_registry_tool(const KerfRegistry *registry, const char *name);

/* Whether its effect is to write or to execute. */
gboolean kerf_tool_may_change(const cJSON *definition);

/* Whether some tool's name matches `pattern`, in which * stands for any text. */
gboolean kerf_registry_matches(const KerfRegistry *registry, const char *pattern);

/* Checks `arguments` and runs the tool. A failure is a result too, worded for the model:
 * {text, error, summary?, data?, images?}. */
cJSON *kerf_registry_call(KerfRegistry *registry, KerfTicket *ticket, const char *name,
                          cJSON *arguments);

/* Runs the handlers that subscribed to `name`. */
void kerf_registry_notify(KerfRegistry *registry, KerfTicket *ticket, const char *name,
                          const cJSON *event);
