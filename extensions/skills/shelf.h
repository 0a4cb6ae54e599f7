/* shelf.h: finds the skills and prompt files below folders. The first of a name wins. */
#pragma once

#include "reader.h"
#include "skill.h"

typedef struct {
    Reader reader;
    char *workspace;
    GPtrArray *skills, *prompts;
    GPtrArray *found;    /* owns both kinds, in the order that they were found */
    GPtrArray *faults;   /* a sentence for each that was skipped */
    GPtrArray *shadowed; /* the same for each that an earlier folder overrides */
    GHashTable *seen;    /* real paths */
} Shelf;

typedef enum {
    SHELF_SKILLS,
    SHELF_PROMPTS,
    SHELF_SOURCE, /* skills to install: dot folders count, and links that leave it do not */
} ShelfKind;

/* Must not outlive `call`. */
Shelf *shelf_new(KerfCall *call, const char *workspace);
void shelf_free(Shelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shelf, shelf_free)

/* Says that `folder` is the user's choice and no repository's. See Reader. */
void shelf_own(Shelf *shelf, const char *folder);

/* A missing folder is an empty one. `scope` must last. */
void shelf_scan(Shelf *shelf, const char *folder, ShelfKind kind, const char *scope);

/* `path` as the user would write it. */
char *shelf_spell(const Shelf *shelf, const char *path);

/* The text of one of the skill's files. */
char *shelf_read(const Shelf *shelf, const Skill *skill, const char *file, GError **error);
