/* vi_motion.h: where vi's motions lead, and what its text objects cover. Changes nothing. */
#pragma once

#include "terminal/widgets/editor.h"

typedef struct {
    gunichar key;      /* the motion; or i or a for an object */
    gunichar argument; /* of f, F, t, T, g, i and a */
    int count;         /* 0 if none was typed */
    gboolean again;    /* by ; or , so that t does not stay where it is */
} KerfViMotion;

typedef struct {
    gsize start, end;
    gboolean lines; /* whole ones; `end` is before the last newline */
} KerfViRange;

/* FALSE if there is no such motion, or it cannot be made. */
gboolean kerf_vi_destination(const KerfEditor *editor, KerfViMotion motion, gsize *at);

/* What `verb` (d, c or y) would act on. */
gboolean kerf_vi_range(const KerfEditor *editor, gunichar verb, KerfViMotion motion,
                       KerfViRange *range);

/* Of the line that holds `at`. */
gsize kerf_vi_first_nonblank(const KerfEditor *editor, gsize at);

/* `set` is ASCII. */
gboolean kerf_vi_is_one_of(gunichar character, const char *set);
