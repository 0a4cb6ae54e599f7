#include "provider/chat/chat.h"

#include "provider/chat/reader.h"
#include "provider/chat/request.h"

const KerfWire kerf_wire_chat = {
    .style = "openai",
    .default_base_url = "https://api.openai.com/v1",
    .path = "chat/completions",
    .key_header = "Authorization: Bearer ",
    .write_request = kerf_chat_write_request,
    .open_reader = kerf_chat_open_reader,
    .read_event = kerf_chat_read_event,
    .read_unstreamed = kerf_chat_read_unstreamed,
    .close_reader = kerf_chat_close_reader,
};
