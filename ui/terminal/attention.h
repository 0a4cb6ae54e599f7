/* attention.h: calls a user who is looking elsewhere, as the setting `notify` says. */
#pragma once

/* `title` is the session's, or NULL. */
void kerf_attention_call(const char *title, const char *reason);
