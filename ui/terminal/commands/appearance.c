#include "terminal/commands/groups.h"

const KerfSlashCommand kerf_commands_appearance[] = {
    { NULL },
};
