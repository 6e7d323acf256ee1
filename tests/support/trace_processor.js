// Loads traces into Perfetto's trace processor, which is built for a browser's worker, and queries
// them. Usage: node trace_processor.js FOLDER, where FOLDER holds the engine and its wasm.
//
// It speaks the engine's own RPC stream, in hex: a line of requests in, a line of replies out.
"use strict";
const fs = require("fs");
const path = require("path");
const readline = require("readline");
const vm = require("vm");

const read = (name) => fs.readFileSync(path.join(process.argv[2], name));

class WasmRequest {
  open() {}
  send() {
    this.status = 200;
    this.response = new Uint8Array(read("trace_processor.wasm")).buffer;
  }
}

const worker = vm.createContext({
  console: new console.Console(process.stderr),
  importScripts() {},
  location: { href: "" },
  XMLHttpRequest: WasmRequest,
  crypto: require("crypto").webcrypto,
  performance,
  setTimeout,
  TextDecoder,
});
vm.runInContext("self = globalThis", worker);
vm.runInContext(read("engine_bundle.js").toString(), worker);

const WorkerBytes = vm.runInContext("Uint8Array", worker);
const port = { postMessage: (bytes) => process.stdout.write(Buffer.from(bytes).toString("hex")) };
worker.onmessage({ data: port });

// The engine finishes starting in a promise.
setTimeout(() => {
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    port.onmessage({ data: new WorkerBytes(Buffer.from(line, "hex")) });
    process.stdout.write("\n");
  });
});
