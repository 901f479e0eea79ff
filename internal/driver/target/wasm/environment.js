// Emscripten gives a program an environment of its own. This gives it node's, as a native program would have.
Module.preRun = [() => Object.assign(ENV, process.env)];
