#include "terminal/widgets/slices.h"

#include <string.h>

enum { SLICE_BYTES = 8192, LEEWAY = SLICE_BYTES / 2 };

gsize
kerf_slice_cut(const char *text, gsize offset)
{
    gsize reach = MIN(offset, LEEWAY);
    const char *last = memrchr(text + offset - reach, '\n', reach);
    if (last == NULL)
        last = memrchr(text + offset - reach, ' ', reach);
    return (last != NULL ? last + 1 : g_utf8_prev_char(text + offset + 1)) - text;
}

guint
kerf_slices_count(KerfSlice whole)
{
    return (whole.length + SLICE_BYTES - 1) / SLICE_BYTES;
}

static gsize
start_of(KerfSlice whole, guint index)
{
    gsize offset = (gsize)index * SLICE_BYTES;
    return offset < whole.length ? kerf_slice_cut(whole.text, offset) : whole.length;
}

KerfSlice
kerf_slice_at(KerfSlice whole, guint index)
{
    gsize start = start_of(whole, index);
    return (KerfSlice){ whole.text + start, start_of(whole, index + 1) - start };
}

void
kerf_slice_wrap(GPtrArray *lines, KerfStyle style, KerfSlice slice, KerfFlow flow)
{
    g_autofree char *text = g_strndup(slice.text, slice.length);
    kerf_lines_wrap_text(lines, style, text, flow);
}
