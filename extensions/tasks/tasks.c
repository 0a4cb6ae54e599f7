/* tasks.c: the extension whose tools organise long work. */
#include "tools.h"

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    static const KerfTool *const tools[] = { &tasks_todo,          &tasks_task,
                                             &tasks_ask_user,      &tasks_begin_summary,
                                             &tasks_create_plan,   &tasks_update_plan,
                                             &tasks_complete_plan, NULL };
    kerf_tools_add(host, plugin, tools);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "tasks",
    .version = KERF_VERSION,
    .description = "Todos, subagents, questions and plans",
    .activate = activate,
};
