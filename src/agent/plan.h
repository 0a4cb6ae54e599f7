/* plan.h: the session's mode, and the phases that a plan goes through: planning, review, building
 * and retro. They are kept in its history, and each change is announced. Any thread. */
#pragma once

#include "agent/agent.h"

void kerf_plan_set_mode(const KerfAgent *agent, KerfMode mode);

/* Makes the mode agree with the phase, after a resume or a rewind, by entering Plan mode and never
 * by leaving it. */
void kerf_plan_restore(const KerfAgent *agent);

/* Sends the `plan` event. Unless `always`, not while the phase is off. */
void kerf_plan_announce(const KerfAgent *agent, gboolean always);

gboolean kerf_plan_is_in_review(const KerfAgent *agent);

/* From review to building, in `mode`. */
gboolean kerf_plan_build(const KerfAgent *agent, KerfMode mode, GError **error);

/* An action of the `plan` control, and its result. */
cJSON *kerf_plan_control(const KerfAgent *agent, const char *action, const char *name,
                         GError **error);

/* What the model must know of the phase; NULL while it is off. */
char *kerf_plan_guidance(const KerfAgent *agent);

/* The rest is for the agent's own thread. */

/* Records a note if the phase is news to the model. */
void kerf_plan_tell(const KerfAgent *agent);

/* Takes a plan or ticks from a reply. Returns whether the closing check has just become due. */
gboolean kerf_plan_take_reply(const KerfAgent *agent, const cJSON *reply);

/* Goes up with each plan that is put to the user. */
gint64 kerf_plan_version(const KerfAgent *agent);

/* plan.submit and plan.complete */
void kerf_plan_add_services(KerfAgent *agent);
