/* paste.h: puts the clipboard's image, or else its text, in a draft. wl-paste or xclip reads it,
 * while the screen goes on. */
#pragma once

typedef struct KerfApp KerfApp;
typedef struct KerfPaste KerfPaste;

/* Until it is done, it is the `paste` of the composer of the chat that is on the screen now. */
void kerf_paste_start(KerfApp *app);

/* Stops it. */
void kerf_paste_free(KerfPaste *paste);
