#include "provider/gemini/gemini.h"

#include "provider/gemini/reader.h"
#include "provider/gemini/request.h"

const KerfWire kerf_wire_gemini = {
    .style = "gemini",
    .default_base_url = "https://generativelanguage.googleapis.com/v1beta",
    .path = "models/{model}:streamGenerateContent?alt=sse",
    .key_header = "x-goog-api-key: ",
    .write_request = kerf_gemini_write_request,
    .open_reader = kerf_gemini_open_reader,
    .read_event = kerf_gemini_read_event,
    .read_unstreamed = kerf_gemini_read_unstreamed,
    .close_reader = kerf_gemini_close_reader,
};
