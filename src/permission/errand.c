#include "permission/errand.h"

KerfSubject
kerf_errand_subject(const KerfErrand *errand)
{
    const KerfCommand *command = &errand->command;
    return (KerfSubject){ KERF_RULE_COMMAND, errand->text, command->cwd,
                          .has_env = command->env != NULL && *command->env != NULL };
}
