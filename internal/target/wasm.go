package target

import "embed"

var (
	//go:embed wasm
	wasmSupport embed.FS
	//go:embed configs/wasm32.rb
	wasm32Config string
)

// wasm32 links one JavaScript file, with the WebAssembly in it, that node runs with the host's files.
var wasm32 = Target{
	Name:    "wasm32",
	Config:  wasm32Config,
	Flags:   []string{"-sSUPPORT_LONGJMP=wasm"},
	Support: subdirectory(wasmSupport, "wasm"),
	LinkFlags: []string{
		"-O1", "-sENVIRONMENT=node", "-sSINGLE_FILE", "-sNODERAWFS", "-sEXIT_RUNTIME", "-sALLOW_MEMORY_GROWTH", "-sTOTAL_STACK=8MB",
		"-sDEFAULT_LIBRARY_FUNCS_TO_INCLUDE=$ENV", "--pre-js", "$SUPPORT/environment.js",
	},
	Runner:  []string{"node"},
	Install: "Emscripten (emcc and emar) and node",
}
