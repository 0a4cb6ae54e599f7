/* catalog.h: what there is to choose from, here or on the server of `remote_provider`. These are
 * the queries list_vendors and list_models of docs/session.md. */
#pragma once

#include "agent/model/choice.h"

cJSON *kerf_catalog_vendors(const KerfChooser *chooser, GError **error);

/* `asked` is {vendor?, key?, if_stale?}. */
cJSON *kerf_catalog_models(const KerfChooser *chooser, const cJSON *asked, GError **error);
