/* message.h: a fixed text after a mark: a prompt, a notice or an error. */
#pragma once

#include "terminal/widgets/item.h"

typedef enum {
    KERF_MESSAGE_PROMPT,
    KERF_MESSAGE_INFO,
    KERF_MESSAGE_WARNING,
    KERF_MESSAGE_ERROR,
} KerfMessageKind;

KerfItem *kerf_message_new(KerfMessageKind kind, const char *text);
