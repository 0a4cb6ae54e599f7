/* rules_book.h: gathers the rules of every source, and edits those in the user's files. The files
 * are read again when they change, so that all live sessions agree. Thread-safe. */
#pragma once

#include "base/rule.h"
#include "workspace/workspace.h"

/* The sources that can be edited: the user's rules for this workspace, and for all. */
#define KERF_RULES_HERE "workspace"
#define KERF_RULES_EVERYWHERE "user"

typedef struct {
    KerfRule rule;
    KerfVerdict verdict;
    char *source;
    char *place;    /* of a path rule: its pattern, made absolute */
    GStrv globs[2]; /* of a path rule: as written, and perhaps with its links resolved */
} KerfRuleEntry;

typedef struct KerfRulebook KerfRulebook;

/* Borrows `workspace`. `fixed` is from kerf_settings_rules. */
KerfRulebook *kerf_rulebook_new(KerfWorkspace *workspace, const cJSON *fixed, GError **error);
void kerf_rulebook_free(KerfRulebook *book);

/* A reference to the KerfRuleEntry of now, which never change. Fails while a file is faulty. */
GPtrArray *kerf_rulebook_entries(KerfRulebook *book, GError **error);

/* Puts `rule` in that one list of a source; in none for KERF_VERDICT_NONE, and then it must be in
 * one. */
gboolean kerf_rulebook_set(KerfRulebook *book, const char *source, KerfVerdict verdict,
                           const char *rule, GError **error);
