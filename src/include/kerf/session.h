/* session.h: all that a front end knows of kerf. It sends commands and receives events, each a JSON
 * object with a "type". docs/session.md lists them. */
#pragma once

#include <cJSON.h>
#include <glib.h>

typedef struct KerfSession KerfSession;

/* Takes ownership of `event`. Called on the engine's threads, one call at a time for each session.
 * The sender waits for it. It may call `send`, but not `close`. */
typedef void (*KerfEventFunc)(cJSON *event, gpointer user_data);

typedef struct {
    /* Returns at once. The first event is "session", or "fatal" if it could not be opened.
     * Commands sent before then wait their turn. `options` is borrowed. */
    KerfSession *(*open)(const cJSON *options, KerfEventFunc on_event, gpointer user_data);

    /* Takes ownership of `command`. Never blocks; any thread may call it. */
    void (*send)(KerfSession *session, cJSON *command);

    /* Stops all work and waits for that. No event is delivered after it returns. */
    void (*close)(KerfSession *session);
} KerfSessionOps;

/* The one symbol of libkerf.so. */
#define KERF_ENGINE_SYMBOL "kerf_engine"
__attribute__((visibility("default"))) const KerfSessionOps *kerf_engine(void);

/* The same of libkerf-remote.so, whose sessions are on the server that their options name. */
#define KERF_REMOTE_ENGINE_SYMBOL "kerf_remote_engine"
__attribute__((visibility("default"))) const KerfSessionOps *kerf_remote_engine(void);

/* Finds the session plane, which takes milliseconds: a screen calls it off its own thread. */
typedef const KerfSessionOps *(*KerfConnectFunc)(GError **error);
