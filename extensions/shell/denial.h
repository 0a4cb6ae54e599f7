/* denial.h: recognises a failure that is the sandbox's doing, so that a model stops retrying. */
#pragma once

#include <glib.h>

/* Appends a bracketed line to `notes` for each kind of denial that `output` shows signs of. */
void explain_denials(const char *output, GString *notes);
