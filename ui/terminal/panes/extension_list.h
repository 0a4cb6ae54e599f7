/* extension_list.h: the rows of the extension panel, as folding and the filter leave them. */
#pragma once

#include "terminal/items/extension.h"
#include "terminal/widgets/editor.h"
#include "terminal/widgets/list.h"

typedef struct {
    KerfList list;
    cJSON *extensions; /* NULL until they have come */
    GArray *rows;      /* of KerfExtensionRow */
    GHashTable *unfolded;
    KerfEditor *filter;
} KerfExtensionList;

void kerf_extension_list_init(KerfExtensionList *list);
void kerf_extension_list_clear(KerfExtensionList *list);

/* Copies the answer to `list_extensions`. The selection stays on its name. */
void kerf_extension_list_set(KerfExtensionList *list, const cJSON *extensions);

/* After `filter` has changed. It selects the first match. */
void kerf_extension_list_filter(KerfExtensionList *list);

/* Those of the selected row's extension. */
void kerf_extension_list_show_tools(KerfExtensionList *list, gboolean shown);

/* Empty if there are no rows. */
KerfExtensionRow kerf_extension_list_selected(const KerfExtensionList *list);

void kerf_extension_list_draw(KerfExtensionList *list, KerfRect area);
