/* crew.h: the line in which subagents wait for one of four places. Thread-safe. */
#pragma once

#include "agent/agent.h"

KerfCrew *kerf_crew_new(void);
void kerf_crew_free(KerfCrew *crew);

/* Puts a call in line, or takes it out. Either may be so already. */
void kerf_crew_reserve(KerfCrew *crew, const KerfAuthor *call);
void kerf_crew_release(KerfCrew *crew, const KerfAuthor *call);

gboolean kerf_crew_has_place(KerfCrew *crew, const KerfAuthor *call);

/* Returns once it has a place, or is cancelled. */
void kerf_crew_await_place(KerfCrew *crew, const KerfAuthor *call, GCancellable *cancellable);

/* Returns a new id, by which kerf_crew_stop cancels `cancellable` until it is struck off. */
char *kerf_crew_enrol(KerfCrew *crew, GCancellable *cancellable);
void kerf_crew_strike_off(KerfCrew *crew, const char *id);

/* FALSE if no such subagent runs. */
gboolean kerf_crew_stop(KerfCrew *crew, const char *id);
