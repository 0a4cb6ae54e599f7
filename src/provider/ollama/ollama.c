#include "provider/ollama/ollama.h"

#include "provider/ollama/reader.h"
#include "provider/ollama/request.h"

const KerfWire kerf_wire_ollama = {
    .style = "ollama",
    .default_base_url = "http://127.0.0.1:11434",
    .path = "api/chat",
    .key_header = "Authorization: Bearer ",
    .streams_lines = TRUE,
    .write_request = kerf_ollama_write_request,
    .read_event = kerf_ollama_read_event,
};
