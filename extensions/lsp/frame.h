/* frame.h: splits a server's output into messages, by their Content-Length. Does no I/O. */
#pragma once

#include <glib.h>

enum { LSP_LARGEST_MESSAGE_MB = 64 };

typedef void (*LspFrameFunc)(const char *body, gsize length, gpointer data);

typedef struct {
    GString *pending;
    gsize length; /* of the coming body, once a header has given it */
    gsize passed; /* bytes of lines since the last message */
    gboolean in_body;
    LspFrameFunc take;
    gpointer data;
} LspFramer;

/* Input may stop anywhere. Lines that are no header, such as a banner, are passed over. Returns
 * FALSE for a message or a line that is too large, or too many such lines in a row. */
gboolean lsp_framer_feed(LspFramer *framer, const char *bytes, gsize length);
