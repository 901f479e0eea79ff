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
	Config:  crossConfig(wasm32Config),
	Flags:   []string{"-sSUPPORT_LONGJMP=wasm"},
	Support: subdirectory(wasmSupport, "wasm"),
	LinkFlags: []string{
		"-sENVIRONMENT=node", "-sSINGLE_FILE", "-sNODERAWFS", "-sEXIT_RUNTIME", "-sALLOW_MEMORY_GROWTH", "-sTOTAL_STACK=8MB",
		"-sDEFAULT_LIBRARY_FUNCS_TO_INCLUDE=$ENV", "--pre-js", "$SUPPORT/environment.js",
		"-Wl,--wrap=mrb_hal_task_idle_cpu",
		// With other settings, Emscripten first spends minutes on building libraries. A PicoRuby gem asks for threads.
		"-O0", "-sDEFAULT_TO_CXX=0", "-sAUTO_NATIVE_LIBRARIES=0", "-no-pthread",
	},
	Runner:  []string{"node"},
	Install: "Emscripten (emcc and emar) and node",
}
