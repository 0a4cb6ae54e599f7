/* extension.h: an entry of `list_extensions`, or one of its tools: as a row, and in full. */
#pragma once

#include "base/json.h"
#include "terminal/widgets/item.h"

typedef struct {
    cJSON *extension;
    cJSON *tool; /* NULL for the extension itself */
} KerfExtensionRow;

const char *kerf_extension_row_name(KerfExtensionRow row);
gboolean kerf_extension_row_is_on(KerfExtensionRow row);

/* Adds its mark, name, cost and, if they fit in `width`, its first words. */
void kerf_extension_row_add(KerfLine *line, KerfExtensionRow row, int width, gboolean selected);

KerfItem *kerf_extension_item_new(void);

/* `row` is borrowed until the next call. It may be empty. */
void kerf_extension_item_set(KerfItem *item, KerfExtensionRow row);
