/* secrets.h: where credentials and kerf's own files are kept. */
#pragma once

#include <glib.h>

/* Absolute paths, which need not exist and may lead through links. */
GStrv kerf_secret_paths(void);
