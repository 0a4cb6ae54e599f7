/* decoder.h: turns a terminal's bytes into input. It knows CSI and SS3 keys, CSI-u,
 * modifyOtherKeys, SGR mouse reports, focus and bracketed paste, and drops other sequences whole.
 * Does no I/O. */
#pragma once

#include "terminal/keys.h"

enum { KERF_PASTE_LIMIT = 8 * 1024 * 1024 };

typedef struct KerfDecoder KerfDecoder;

/* `input` is borrowed until the callback returns. */
typedef void (*KerfInputFunc)(const KerfInput *input, gpointer user_data);

KerfDecoder *kerf_decoder_new(KerfInputFunc on_input, gpointer user_data);
void kerf_decoder_free(KerfDecoder *decoder);

/* Gets each finished sequence that is not input, such as the answer to a query. */
typedef void (*KerfSequenceFunc)(const char *bytes, gsize length, gpointer user_data);
void kerf_decoder_set_reply_func(KerfDecoder *decoder, KerfSequenceFunc on_reply);

/* Input may stop anywhere, even inside a character. */
void kerf_decoder_feed(KerfDecoder *decoder, const char *bytes, gsize length);

/* Esc is also how sequences start, so only silence tells them apart. These are the milliseconds of
 * it after which to call kerf_decoder_flush, or -1 if nothing is unfinished. */
int kerf_decoder_patience(const KerfDecoder *decoder);
void kerf_decoder_flush(KerfDecoder *decoder);

/* Pasted bytes, which it spoils, as the `text` of a KerfInput. */
char *kerf_decoder_paste_text(GString *paste);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfDecoder, kerf_decoder_free)
