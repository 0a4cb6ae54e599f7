/* model.h: one model that can be called, from here or through `remote_provider`. */
#pragma once

#include "agent/model/choice.h"
#include "provider/provider.h"

/* Immutable. Its replies' usage has `model`, `ms` and, if that is known, `cost`. */
typedef struct {
    KerfProvider provider;
    char *name;      /* as it was asked for */
    cJSON *settings; /* with this model's own: multimodal, context_window and so on */
    KerfProvider *wire;
} KerfModel;

/* The names of the settings that give a model a role. Ends with NULL. */
extern const char *const kerf_model_roles[];

/* The settings that call `wanted`, with its `name`. NULL stands for the default. May block, on the
 * key or on the server. */
cJSON *kerf_model_resolve(const KerfChooser *chooser, const char *wanted, GError **error);

/* What a client may know of such settings: no address, header or key. */
cJSON *kerf_model_describe(const cJSON *settings);

/* Takes `settings`, which have been resolved. `effort` is NULL for theirs. Uses no network. */
KerfModel *kerf_model_new(cJSON *settings, const char *effort, GError **error);

/* Both steps. */
KerfModel *kerf_model_open(const KerfChooser *chooser, const char *wanted, const char *effort,
                           GError **error);
void kerf_model_free(KerfModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfModel, kerf_model_free)
