#include "terminal/commands/groups.h"

const KerfSlashCommand kerf_commands_input[] = {
    { 0 },
};
