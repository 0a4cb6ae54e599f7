/* text.h: a file's text, and the protocol's positions in it, which count UTF-16 units from 0.
 * The model's count characters from 1. Offsets count bytes, and leave out a BOM. Does no I/O. */
#pragma once

#include "base/json.h"

/* Immutable, and counted. */
typedef struct {
    GString *bytes;      /* as on disk */
    const char *body;    /* in those, after any BOM */
    GArray *lines;       /* the offset at which each starts */
    gboolean counts_bom; /* it has one, which the server is sent, and counts as a unit */
} LspText;

/* Takes `bytes`, which are valid UTF-8. */
LspText *lsp_text_new(GString *bytes, gboolean counts_bom);
LspText *lsp_text_ref(LspText *text);
void lsp_text_unref(LspText *text);

/* A position past the end of its line or of the text stands for that end. */
gsize lsp_text_offset(const LspText *text, const cJSON *position);
cJSON *lsp_text_position(const LspText *text, gsize offset);

/* The same for the model's positions. */
gsize lsp_text_offset_at(const LspText *text, gint64 line, gint64 character);
gint64 lsp_text_character(const LspText *text, const cJSON *position);

/* The position's line, without the space around it, and cut if it is long. */
char *lsp_text_excerpt(const LspText *text, const cJSON *position);

/* The first offset from `from` at which `word` stands whole, or -1. */
gssize lsp_text_find(const LspText *text, const char *word, gsize from);

/* The name that `offset` is in or just after, which may be empty, and where that ends. */
char *lsp_text_word(const LspText *text, gsize offset, gsize *end);

/* Whether it has a character that ends a line for only some servers. */
gboolean lsp_text_has_odd_break(const LspText *text);

/* With an array of TextEdits made. New lines end as the text's first does. NULL if they overlap. */
LspText *lsp_text_edit(const LspText *text, const cJSON *edits);

/* The start of a member "range", and its line as the model counts. */
const cJSON *lsp_start_of(const cJSON *ranged);
gint64 lsp_line_of(const cJSON *position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LspText, lsp_text_unref)
