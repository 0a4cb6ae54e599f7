/* agent.h: the loop: ask the model, run its calls, repeat. Each function is one whole turn, from
 * turn_start to turn_end, on the caller's thread. */
#pragma once

#include "agent/history.h"
#include "agent/instructions.h"
#include "extension/registry.h"
#include "provider/provider.h"

/* All borrowed. */
typedef struct {
    const cJSON *settings;
    KerfWorkspace *workspace;
    KerfGate *gate;
    KerfRegistry *registry;
    KerfHistory *history;
    KerfInstructions *instructions;
    KerfProvider *provider; /* NULL if no model is set up; then `setup` says what to do */
    const char *setup;
} KerfAgent;

/* `note` is NULL, or something that the model should know along with it. */
void kerf_agent_prompt(const KerfAgent *agent, const char *text, const char *note,
                       GCancellable *cancellable);

/* Carries on from the call that was waiting for approval when the session was closed. */
void kerf_agent_resume(const KerfAgent *agent, GCancellable *cancellable);

/* One tool call, without the model. */
void kerf_agent_run_tool(const KerfAgent *agent, const char *name, const char *arguments,
                         GCancellable *cancellable);

/* The user's own shell command. The model is not called, and sees it with the next prompt. */
void kerf_agent_run_command(const KerfAgent *agent, const char *command, GCancellable *cancellable);
