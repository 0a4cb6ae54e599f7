/* multi.h: drives libcurl's one multi handle from the I/O thread's main loop, so that all transfers
 * share their connections. Call these only on that thread. */
#pragma once

#include <curl/curl.h>
#include <glib.h>

/* An easy handle's CURLOPT_PRIVATE points at a struct that starts with this. */
typedef struct KerfMultiOwner {
    void (*done)(struct KerfMultiOwner *owner, CURLcode code);
} KerfMultiOwner;

void kerf_multi_add(CURL *easy);
void kerf_multi_remove(CURL *easy);

/* From a write callback that was given `length` bytes: once its socket is drained, leave it unread
 * for a frame or a few. The kernel then gathers a fast stream's small packets, and nobody wakes for
 * each. */
void kerf_multi_rest(gsize length);
