/* icons.h: Nerd Font pictures for files and folders. */
#pragma once

#include <glib.h>

const char *kerf_icon_for_file(const char *name);
const char *kerf_icon_for_folder(gboolean open);
