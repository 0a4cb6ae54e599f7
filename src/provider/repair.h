/* repair.h: the one pass from a stored history to one that every server accepts. */
#pragma once

#include "base/json.h"

/* Returns an array of these records, whose texts are borrowed from `history`:
 *   user         {text, images?}
 *   assistant    {text?, thinking?, opaque?, calls?: [{id, name, arguments, opaque?}]}
 *   tool_result  {call_id, text, error, images?}
 * No text is blank, and an assistant has text or calls. Ids are unique, names are portable, and
 * `arguments` is the text of a JSON object. Each call's one result follows, in the calls' order.
 * Thinking, opaque members and the model's own ids are kept only if they came from `origin`.
 * Unless `multimodal`, a line of text stands for each image.
 *
 * Adding a prompt, a note or a reply to `history` only adds to the result. */
cJSON *kerf_repair_history(const GPtrArray *history, const char *origin, gboolean multimodal);

/* For formats whose results are only text: moves their images to a prompt after the last one. */
void kerf_repair_move_images(cJSON *records);
