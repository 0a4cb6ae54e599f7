/* models.h: the models that a session calls: the current one, which the user can switch at any
 * moment, and those with a role. Thread-safe. Each model lasts as long as its KerfModels. */
#pragma once

#include "agent/model/model.h"

typedef struct KerfModels KerfModels;

/* Borrows `settings`. If no model is usable, `*unusable` says what to do. */
KerfModels *kerf_models_new(const KerfSettings *settings, const char *session,
                            GCancellable *closing, GPtrArray *notices, GError **unusable);
void kerf_models_free(KerfModels *models);

/* NULL until there is a usable one. */
KerfModel *kerf_models_current(KerfModels *models);

/* Calls whichever is current, or the fall-back while that is overloaded. Borrowed. */
KerfProvider *kerf_models_provider(KerfModels *models);

KerfModel *kerf_models_find(KerfModels *models, const char *name, GError **error);

/* The setting ROLE_model, which may be that of the server of `remote_provider`; or NULL. */
const char *kerf_models_name_for_role(KerfModels *models, const char *role);

/* Puts those of that server, if there is one, in a copy of the settings. */
void kerf_models_add_roles(KerfModels *models, cJSON *settings);

/* The one that the setting ROLE_model names. KERF_ERROR_NOT_FOUND if that is not set. */
KerfModel *kerf_models_for_role(KerfModels *models, const char *role, GError **error);

/* For summaries and the like: the small model if there is one, and else `usual`. */
KerfProvider *kerf_models_small(KerfModels *models, KerfProvider *usual, GError **error);

/* A NULL `name` keeps the model, but looks its facts and key up again. A NULL `effort` keeps that,
 * unless a new model's preset has one. */
KerfModel *kerf_models_switch(KerfModels *models, const char *name, const char *effort,
                              GError **error);

/* Its members are valid as long as `models`. */
KerfChooser kerf_models_chooser(KerfModels *models);

/* Takes `vendor`. */
void kerf_models_add_vendor(KerfModels *models, const char *id, cJSON *vendor);
