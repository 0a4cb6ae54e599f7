/* offer.h: reads the configuration and code that a workspace brings, without acting on any. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    cJSON *settings;   /* as kerf_settings_load_trusted takes them */
    char *extensions;  /* its own folder of them, or NULL */
    cJSON *files;      /* the text of each file that names servers, by its path */
    cJSON *lines;      /* all of it, for the user to read; empty if it brings nothing */
    gboolean has_code; /* that is left out, since it is on another machine */
    char *digest;      /* changes when any of it does */
} KerfOffer;

/* `root` is canonical. It is read through `remote`, unless that is NULL. */
KerfOffer *kerf_offer_read(const char *root, KerfWorkspace *remote, GError **error);
void kerf_offer_free(KerfOffer *offer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfOffer, kerf_offer_free)
