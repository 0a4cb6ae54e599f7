/* output.h: collects a command's two streams, and shows them live in the tool's row. */
#pragma once

#include <kerf/tool.h>

/* Beside the two channels: their lines together, in the order that they came. */
enum { OUTPUT_BOTH = 0 };

typedef struct Output Output;

Output *output_new(KerfCall *call);
void output_free(Output *output);

/* A KerfSink, with the Output as its data. */
int output_receive(int channel, const char *bytes, size_t length, void *data);

/* Call once the command has ended, before the two below. */
void output_finish(Output *output);
char *output_text(const Output *output, int channel);
gint64 output_lines(const Output *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
