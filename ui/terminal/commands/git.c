#include "terminal/commands/groups.h"

const KerfSlashCommand kerf_commands_git[] = {
    { 0 },
};
