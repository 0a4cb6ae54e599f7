/* install.h: copies skills from sources, and removes them, as changesets. Results are Markdown. */
#pragma once

#include "source.h"

#define INSTALL_FOR_USER "--user"
#define INSTALL_ALL "--all"

typedef struct {
    const Source *source;
    const Skill *skill;
} Offer;

/* Asks which of an array of offers to keep in it. Fails if the user wants none. */
gboolean install_choose(KerfCall *call, GArray *offers, GError **error);

char *install_offers(const Shelf *library, const GArray *offers, gboolean for_user, GError **error);

/* `words` follow "/skill install", or "/skill remove". */
char *install_command(const Shelf *library, char **words, GError **error);
char *install_remove(const Shelf *library, char **words, GError **error);

/* Whether anybody can answer a question. */
gboolean install_can_ask(KerfCall *call);
