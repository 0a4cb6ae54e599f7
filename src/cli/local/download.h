/* download.h: fetches a model's file. module.h has the contract. */
#pragma once

#include "module.h"

gboolean kerf_download(const char *url, const char *path, KerfLocalProgressFunc progress,
                       GError **error);
