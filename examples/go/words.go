// A kerf extension in Go. Build it with:
//
//	go build -buildmode=c-shared -o ~/.agents/extension/words.so
package main

/*
#cgo pkg-config: kerf
#include <kerf/extension.h>
#include <stdlib.h>

void finish(KerfHostCall *call, const char *result);
*/
import "C"

import (
	"encoding/json"
	"strconv"
	"strings"
	"unsafe"
)

var tool = C.CString(`{
	"name": "count_words", "description": "Count the words of a text.", "effect": "read",
	"parameters": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
}`)

type message struct {
	Text string `json:"text"`
}

//export definition
func definition() *C.char { return tool }

//export runTool
func runTool(call *C.KerfHostCall, arguments *C.char) {
	var given message
	_ = json.Unmarshal([]byte(C.GoString(arguments)), &given) // kerf has checked them.
	result, _ := json.Marshal(message{"Words: " + strconv.Itoa(len(strings.Fields(given.Text)))})
	text := C.CString(string(result))
	defer C.free(unsafe.Pointer(text))
	C.finish(call, text)
}

func main() {}
