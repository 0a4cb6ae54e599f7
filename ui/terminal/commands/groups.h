/* groups.h: the table of slash commands, in parts. Each ends with a NULL name. */
#pragma once

#include "terminal/app.h"

struct KerfSlashCommand {
    const char *name; /* without the slash */
    const char *help;
    void (*run)(KerfApp *app, const char *arguments); /* trimmed; "" if there are none */
    const char *usage;                                /* of its arguments, or NULL if it has none */
    /* What may follow `before`, the whole words typed so far after the name. May be NULL. */
    GStrv (*complete)(KerfApp *app, const char *before);
    gboolean completes;     /* it is an extension's, and the engine can say what may follow */
    gboolean reads_history; /* so it waits until the session is open */
};

/* All the parts below, as one. */
const KerfSlashCommand *kerf_commands_all(void);

extern const KerfSlashCommand kerf_commands_help[];
extern const KerfSlashCommand kerf_commands_sessions[];
extern const KerfSlashCommand kerf_commands_modes[];
extern const KerfSlashCommand kerf_commands_work[];
extern const KerfSlashCommand kerf_commands_context[];
extern const KerfSlashCommand kerf_commands_reading[];
extern const KerfSlashCommand kerf_commands_input[];
extern const KerfSlashCommand kerf_commands_permissions[];
extern const KerfSlashCommand kerf_commands_appearance[];
extern const KerfSlashCommand kerf_commands_undo[];
extern const KerfSlashCommand kerf_commands_git[];
extern const KerfSlashCommand kerf_commands_models[];
extern const KerfSlashCommand kerf_commands_extensions[];
