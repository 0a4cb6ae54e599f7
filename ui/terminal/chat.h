/* chat.h: all that the screen holds for one session, and what the user can do to it. events.h
 * brings it up to date; panes draw it. */
#pragma once

#include "terminal/input/composer.h"
#include "terminal/items/message.h"
#include "terminal/items/reply.h"
#include "terminal/link.h"
#include "terminal/tally.h"
#include "terminal/widgets/editor.h"
#include "terminal/widgets/transcript.h"

typedef enum {
    KERF_TURN_NONE,
    KERF_TURN_SENT, /* the prompt has gone, and the turn has yet to start */
    KERF_TURN_RUNNING,
} KerfTurn;

typedef struct {
    cJSON *request;      /* the event, or NULL if nothing is asked */
    KerfItem *call;      /* which shows it */
    gint64 shown_at;     /* 0 until it is first drawn */
    gboolean armed;      /* the answer keys are on the screen, and so they count */
    gboolean rule_shown; /* and so is the rule that "always" would save */
    KerfEditor *reason;  /* while the user says why not */
} KerfApproval;

typedef struct {
    KerfLink *link;
    void (*changed)(gpointer user_data); /* events have come */
    gpointer user_data;

    cJSON *session; /* that event, or until it comes the options, which share its names */
    gboolean open;
    char *fatal;
    char *title; /* NULL until there is a prompt */
    KerfTally tally;
    guint disk_version; /* goes up whenever the agent may have changed a file */

    KerfTranscript *transcript;
    KerfItem *replies[KERF_N_REPLY_KINDS]; /* those now streaming */
    GHashTable *calls;                     /* items without a result, by call id */
    KerfItem *ended_command;               /* whose changes may follow its result */
    char *ended_command_id;
    GHashTable *points; /* by turn: how many items a rewind to there keeps */
    KerfApproval approval;

    KerfEditor *draft;
    KerfComposer composer;
    gint64 typed_at;

    /* Prompts wait here and not in the engine, so that a stopped turn can give them back. */
    GQueue waiting;
    char *sent; /* until the engine says that it took it */
    KerfTurn turn;
    gint64 turn_started_at;
    gboolean stopping;
} KerfChat;

/* Without a link yet; see kerf_events_connect. */
KerfChat *kerf_chat_new(const cJSON *options);
void kerf_chat_free(KerfChat *chat);

void kerf_chat_say(KerfChat *chat, KerfMessageKind kind, const char *text);

/* Why no prompt can be sent, or NULL. */
const char *kerf_chat_obstacle(const KerfChat *chat);

/* Sends `text` as soon as the session is open and idle. */
void kerf_chat_prompt(KerfChat *chat, const char *text);

/* The same for a shell command of the user's own. It waits as it was typed, after a "!". */
void kerf_chat_run(KerfChat *chat, const char *command);

/* Whether `text` is such a command. A Markdown image is not. */
gboolean kerf_is_shell_command(const char *text);

/* Sends the next waiting prompt if it can go now, or returns them all if none ever can. */
void kerf_chat_advance(KerfChat *chat);

/* Takes `command`, which starts a turn. The session must be open and idle. */
void kerf_chat_start_turn(KerfChat *chat, cJSON *command);

/* Moves the waiting prompts back to the draft. */
void kerf_chat_return_prompts(KerfChat *chat);

/* FALSE if there was nothing to stop. */
gboolean kerf_chat_stop(KerfChat *chat);

/* Takes `members`, those of the `answer` command but for its type and id. */
void kerf_chat_answer(KerfChat *chat, cJSON *members);
void kerf_chat_end_approval(KerfChat *chat);
