/* queue.h: the prompts and commands that wait, in a GQueue of KerfQueued. They wait here and
 * not only in the engine, so that they can be edited, and a stopped turn can give them back. */
#pragma once

#include "terminal/link.h"
#include "terminal/widgets/editor.h"

typedef struct {
    char *text;           /* as it was typed, so a command has its "!" */
    char *message;        /* its id, while the running turn has it as a `steer` */
    gboolean wanted_back; /* until the engine says whether that is still possible */
    gboolean unchecked;   /* it is a slash command that may not exist */
} KerfQueued;

/* Whether `text` starts with a slash and a word, as "/help" does and "/usr/bin" does not. */
gboolean kerf_is_command(const char *text);

/* That word, in lower case. */
char *kerf_command_name(const char *text);

/* Whether `text` is a shell command of the user's own. A Markdown image is not. */
gboolean kerf_is_shell_command(const char *text);

/* `text` follows `before`, and need not be valid UTF-8. */
KerfQueued *kerf_queued_new(const char *before, const char *text);
void kerf_queued_free(KerfQueued *queued);

void kerf_queue_clear(GQueue *queue);

/* Offers the running turn the prompts that it lacks, up to the first command. `draft` has their
 * images. */
void kerf_queue_steer(GQueue *queue, KerfLink *link, const KerfEditor *draft);

/* The command that gives it a turn of its own, unless the running turn takes it as a steer. */
cJSON *kerf_queued_command(const KerfQueued *queued, const KerfEditor *draft);

/* Takes them all back from it. FALSE if it had none. */
gboolean kerf_queue_unsteer(GQueue *queue, KerfLink *link);

/* The turn has ended without taking them. */
void kerf_queue_forget_steers(GQueue *queue);

/* Removes that steer and hands it over. NULL if there is none. */
KerfQueued *kerf_queue_take(GQueue *queue, const char *message);

/* The one that is `wanted_back`, or NULL. */
KerfQueued *kerf_queue_find_wanted(const GQueue *queue);

/* Moves them all to the start of `draft`. */
void kerf_queue_return(GQueue *queue, KerfEditor *draft);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfQueued, kerf_queued_free)
