/* facts.h: what is known of a model, as the settings that state it: window, prices and sight. */
#pragma once

#include "base/json.h"

#include <gio/gio.h>

/* The names of the settings that describe one model. Ends with NULL. */
extern const char *const kerf_model_facts[];

/* Asks the server of these resolved settings: [{name, and any facts}], in its own order. `vendor`
 * may be NULL; if it is not, the answer is kept. */
cJSON *kerf_facts_fetch(const cJSON *settings, const cJSON *vendor, GCancellable *cancellable,
                        GError **error);

/* Of one model, from the answer that was kept; NULL if that lacks it. */
cJSON *kerf_facts_recall(const cJSON *vendor, const char *name);

/* Whether that answer is young enough to go by. */
gboolean kerf_facts_are_fresh(const cJSON *vendor);

/* {input, output, cache_read} in dollars a million tokens; NULL if they are not known. */
cJSON *kerf_facts_prices(const cJSON *settings);

/* What `usage` has cost, in dollars; NULL if that is not known. */
cJSON *kerf_facts_cost(const cJSON *settings, const cJSON *usage);
