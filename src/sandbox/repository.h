/* repository.h: finds the git folders that a workspace's commands need, without running git. */
#pragma once

#include <glib.h>

typedef struct {
    char *top;           /* the working tree's root, which may be above the workspace */
    char *store;         /* the folder that a commit writes to; NULL if there is none to trust */
    char *own;           /* the folder with its HEAD and index; NULL if `store` is */
    GPtrArray *controls; /* paths, present or not, through which git can be made to run programs */
} KerfRepository;

/* Outside a repository, describes the one that `git init` would make in `root`. */
KerfRepository *kerf_repository_find(const char *root);
void kerf_repository_free(KerfRepository *repository);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfRepository, kerf_repository_free)
