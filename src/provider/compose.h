/* compose.h: pieces that the requests of several formats are made of. */
#pragma once

#include "provider/endpoint.h"

/* A string that refers to the member's own bytes. NULL unless the member is a string. */
cJSON *kerf_compose_borrow(const cJSON *object, const char *key);

/* An array of `item`, which it takes. */
cJSON *kerf_compose_list(cJSON *item);

/* A repaired call's arguments as an object, in the model's own spelling. */
cJSON *kerf_compose_arguments(const cJSON *call);

cJSON *kerf_compose_image_url(const cJSON *image);

/* {name, description}, with the tool's parameters under `schema_key`. */
cJSON *kerf_compose_tool(const cJSON *tool, const char *schema_key);

/* The tools as Chat Completions and Ollama list them. */
cJSON *kerf_compose_functions(const cJSON *tools);

/* OpenAI's word for the effort, or the dialect's. NULL for the default, and if the dialect has
 * members in place of a word, which are added to `body`. */
cJSON *kerf_compose_effort(const KerfEndpoint *endpoint, cJSON *body);

/* Makes `block` the end of a prefix that Claude caches. */
void kerf_compose_mark_cache(cJSON *block);

/* The last item of an array, or NULL. Borrowed. */
cJSON *kerf_compose_last(const cJSON *array);
