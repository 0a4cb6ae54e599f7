/* glossary.h: a heading over terms, each with its meaning beside it. */
#pragma once

#include "terminal/widgets/item.h"

KerfItem *kerf_glossary_new(const char *heading);
void kerf_glossary_add(KerfItem *item, const char *term, const char *meaning);

/* With a short `note`, which may be NULL, in a dim column of its own. */
void kerf_glossary_add_noted(KerfItem *item, const char *term, const char *meaning,
                             const char *note);
