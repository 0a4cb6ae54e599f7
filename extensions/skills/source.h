/* source.h: a folder or a git repository from which skills can be installed. */
#pragma once

#include "shelf.h"

typedef struct {
    Shelf *shelf;
    char *top;     /* the real folder that its links may not leave */
    char *scratch; /* holds the clone until the source is freed; NULL for a folder */
} Source;

/* `address` is a folder or a git URL, perhaps with #SUBFOLDER, or the web page of a folder in a
 * repository. Fails if it has no skill. */
Source *source_open(KerfCall *call, const char *workspace, const char *address, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
