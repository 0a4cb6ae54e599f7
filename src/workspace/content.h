/* content.h: compares and copies what images hold, whether that is in memory or on disk. */
#pragma once

#include "workspace/changeset.h"

/* By content where either has its bytes. Two stamps that agree are taken at their word. */
gboolean kerf_content_same(const KerfImage *a, const KerfImage *b);

/* Whether the file at `path`, of which `now` is a glance, is as `image` says. */
gboolean kerf_content_holds(const char *path, const KerfImage *now, const KerfImage *image);

/* Copies the file `from` into the empty file `to`, with its times. On failure errno says why. */
gboolean kerf_content_copy(const char *from, int to);
