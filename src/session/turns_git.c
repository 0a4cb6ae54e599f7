/* turns_git.c: the turns that write to the user's repository. */
#include "session/turns.h"

const KerfTurnKind kerf_turns_git[] = {
    { 0 },
};
