#include "provider/pieces.h"

#include "provider/compose.h"

#include <string.h>

void
kerf_pieces_add(KerfReply *reply, cJSON *piece)
{
    cJSON *pieces = kerf_json_get(reply->opaque, "pieces");
    if (pieces == NULL)
        pieces = cJSON_AddArrayToObject(reply->opaque, "pieces");
    g_autofree char *printed = kerf_json_print(piece);
    reply->size += sizeof(cJSON) + strlen(printed);
    cJSON_AddItemToArray(pieces, piece);
}

void
kerf_pieces_add_call(KerfReply *reply, cJSON *members)
{
    kerf_pieces_add(reply, kerf_json_object("call", members, NULL));
}

void
kerf_pieces_clear(KerfReply *reply)
{
    kerf_json_set(reply->opaque, "pieces", NULL);
}

static cJSON *
write_call(const KerfPieceWriters *writers, const cJSON *call, const cJSON *members)
{
    cJSON *written = writers->call(call);
    KERF_JSON_FOREACH(member, cJSON_IsObject(members) ? members : NULL)
        kerf_json_set(written, member->string, kerf_json_copy(member));
    return written;
}

void
kerf_pieces_write(const cJSON *record, const KerfPieceWriters *writers, cJSON *list)
{
    const cJSON *pieces = kerf_json_get(kerf_json_get(record, "opaque"), "pieces");
    const cJSON *call = kerf_json_first(kerf_json_get(record, "calls"));
    const cJSON *before = kerf_compose_last(list);
    KERF_JSON_FOREACH(piece, pieces) {
        const cJSON *members = kerf_json_get(piece, "call");
        if (members == NULL) {
            cJSON_AddItemToArray(list, kerf_json_copy(piece));
        } else if (call != NULL) {
            cJSON_AddItemToArray(list, write_call(writers, call, members));
            call = call->next;
        }
    }
    while (call == NULL && writers->is_reasoning != NULL && kerf_compose_last(list) != before &&
           writers->is_reasoning(kerf_compose_last(list)))
        cJSON_Delete(cJSON_DetachItemViaPointer(list, kerf_compose_last(list)));
    if (kerf_compose_last(list) == before && kerf_json_get(record, "text") != NULL)
        cJSON_AddItemToArray(list, writers->text(record));
    for (; call != NULL; call = call->next)
        cJSON_AddItemToArray(list, writers->call(call));
}
