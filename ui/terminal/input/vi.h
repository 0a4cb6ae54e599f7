/* vi.h: vi's keys on top of an editor. It starts in insert mode, where readline's keys work too. */
#pragma once

#include "terminal/widgets/editor.h"

typedef struct KerfVi KerfVi;

/* Borrows `editor`, which others may change between calls. */
KerfVi *kerf_vi_new(KerfEditor *editor);
void kerf_vi_free(KerfVi *vi);

gboolean kerf_vi_is_normal(const KerfVi *vi);

/* Back to insert mode, for a new draft. */
void kerf_vi_reset(KerfVi *vi);

/* FALSE if it has no use for `input`, as for Esc in normal mode. `arrow` is then -1 for a k on the
 * first line and 1 for a j on the last, and else 0. */
gboolean kerf_vi_input(KerfVi *vi, const KerfInput *input, int *arrow);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfVi, kerf_vi_free)
