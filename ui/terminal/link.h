/* link.h: a session as the main loop sees it. Connecting, opening and closing happen on another
 * thread, and events arrive on the loop, at most one batch a frame. */
#pragma once

#include "terminal/options.h"

typedef struct KerfLink KerfLink;

/* Neither may close the link. */
typedef struct {
    void (*event)(cJSON *event, gpointer user_data); /* borrowed, but members may be stolen */
    void (*batch_end)(gpointer user_data);
    gpointer user_data;
} KerfLinkHandlers;

/* Exactly one of `result` and `error` is set. Both are borrowed. It may close the link. */
typedef void (*KerfReplyFunc)(const cJSON *result, const char *error, gpointer user_data);

/* A failure to connect arrives as a "fatal" event. `options` is borrowed. */
KerfLink *kerf_link_open(KerfConnectFunc connect, const cJSON *options,
                         const KerfLinkHandlers *handlers);

/* Returns at once. No handler or reply function is called afterwards. */
void kerf_link_close(KerfLink *link);

/* Waits until every link that was closed has stopped its work. */
void kerf_link_wait_closed(void);

/* Both take the JSON, and hold it until the session is there. */
void kerf_link_send(KerfLink *link, cJSON *command);
void kerf_link_query(KerfLink *link, cJSON *query, KerfReplyFunc on_reply, gpointer user_data);

/* Takes `request`, and runs `errand` on the other thread. If it `parts`, the session is closed
 * first, and the link delivers no more of its events. The session must be open. */
void kerf_link_run_errand(KerfLink *link, KerfErrandFunc errand, cJSON *request, gboolean parts,
                          KerfReplyFunc on_reply, gpointer user_data);

/* Drops the replies that are due to `user_data`, which is about to be freed. */
void kerf_link_forget(KerfLink *link, gpointer user_data);
