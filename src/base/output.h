/* output.h: collects a command's two streams in bounded memory, and shows them live. */
#pragma once

#include <glib.h>

/* The two channels, and their lines together in the order that they came. */
enum { KERF_OUTPUT_BOTH, KERF_OUTPUT_OUT, KERF_OUTPUT_ERR };

typedef struct KerfOutput KerfOutput;

/* Gets more clean text, at most once a frame. \r starts the line again. */
typedef void (*KerfShowFunc)(const char *text, gpointer data);

KerfOutput *kerf_output_new(KerfShowFunc show, gpointer data);
void kerf_output_free(KerfOutput *output);

/* A KerfSink, with the KerfOutput as its data. */
int kerf_output_receive(int channel, const char *bytes, size_t length, void *data);

/* Until this is called, the text lacks a last line that has no newline yet. */
void kerf_output_finish(KerfOutput *output);
char *kerf_output_unfinished(const KerfOutput *output);

char *kerf_output_text(const KerfOutput *output, int channel);
gint64 kerf_output_lines(const KerfOutput *output);

/* The text starts afresh. */
void kerf_output_forget(KerfOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfOutput, kerf_output_free)
