// Creates a WebGPU pipeline for each line of JSON on standard input, and answers with a line on
// descriptor 3. The arguments are the folder that holds node_modules, and a vertex shader.
// It follows webgpu/pipeline.js.
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { pathToFileURL } = require('node:url');

const [folder, vertexShader] = process.argv.slice(1);
const answer = (value) => fs.writeSync(3, JSON.stringify(value) + '\n');

async function open() {
  const home = path.join(folder, 'node_modules', 'webgpu');
  const { create } = await import(pathToFileURL(path.join(home, 'index.js')));
  globalThis.gpu = create(['backend=vulkan']); // the device lives only as long as this does
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error('it finds no Vulkan device that it can use');
  const { version } = JSON.parse(fs.readFileSync(path.join(home, 'package.json')));
  return [await adapter.requestDevice(), version];
}

async function serve(device) {
  let jobs = 0;
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    process.chdir(request.Folder);
    // Dawn does not compile a text again that it has seen before.
    const code = `${request.WGSL}\n// ${jobs++}`;
    let module;
    const refusal = await errorOf(device, () => (module = device.createShaderModule({ code })));
    const failure = refusal || (await errorOf(device, () => createPipeline(device, request, module, vertexShader)));
    answer({ Error: failure, InPipeline: !refusal });
  }
}

open().then(
  ([device, version]) => (answer({ Version: version }), serve(device)),
  (error) => answer({ Error: error.message }),
).then(() => process.exit(0));
