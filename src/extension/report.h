/* report.h: describes a session's extensions, as the query list_extensions does. */
#pragma once

#include "extension/registry.h"

cJSON *kerf_extensions_report(KerfRegistry *registry);
