/* mention.h: how a prompt names a file: @src/main.c, or @"a b.txt" with \" and \\ inside. */
#pragma once

#include <glib.h>

char *kerf_mention_spell(const char *path);

/* Whether the character at `at` in `text` is an @ that starts a word, unlike that of an address. */
gboolean kerf_mention_starts(const char *text, const char *at);

/* The name after the @ at `at`, and where it ends. An open quote ends with its line. */
char *kerf_mention_read(const char *at, const char **end);
