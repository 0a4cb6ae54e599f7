/* turns_git.c: the turns that write to the user's repository. */
#include "session/commit.h"
#include "session/merge.h"
#include "session/turns.h"

const KerfTurnKind kerf_turns_git[] = {
    { "commit", kerf_commit_turn },
    { "merge", kerf_merge_turn },
    { 0 },
};
