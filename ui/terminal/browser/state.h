/* state.h: what the browser's keys change and its frame shows. */
#pragma once

#include "terminal/browser/files.h"
#include "terminal/browser/outline.h"
#include "terminal/browser/preview.h"

/* It outlives the view. */
typedef struct {
    char *cwd;
    KerfFiles *files;
    gboolean diff, in_preview;
    int line;
} KerfBrowserPlace;

typedef struct {
    KerfView view;
    KerfChat *chat; /* NULL once it is closed */
    KerfBrowserPlace *place;
    KerfPreview *preview;
    KerfDescription *description;
    guint disk_version;
    KerfRect files_area, preview_area; /* in the last frame */

    KerfEditor *pattern; /* while the user finds a file */
    gboolean searching;  /* an answer is due, */
    char *searched;      /* for this pattern */
    gboolean open_when_found;

    KerfOutline *outline;
    gboolean outlining; /* it is shown in place of the files */
    KerfEditor *symbol; /* while the user goes to one, from this line */
    int origin;

    KerfEditor *comment; /* while the user writes one, about these */
    char *comment_path;
    KerfPreviewLine comment_line;
} KerfBrowser;
