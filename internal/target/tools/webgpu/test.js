
async function run(device, pipeline) {
  const [mapRead, copySource, copyTarget, uniform, storage] = [1, 4, 8, 64, 128];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  const results = [];
  (request.Groups ?? []).forEach((buffers, group) => {
    const entries = buffers.map(({ Binding: binding }) => {
      const { given, expected } = words[`${group}:${binding}`];
      const usage = uniform | storage | copySource | copyTarget;
      const buffer = device.createBuffer({ size: 4 * given.length, usage });
      device.queue.writeBuffer(buffer, 0, new Uint32Array(given));
      if (expected) results.push({ name: `${group}:${binding}`, buffer, expected });
      return { binding, resource: { buffer } };
    });
    pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
  });
  pass.dispatchWorkgroups(...workgroups);
  pass.end();
  for (const result of results) {
    result.copy = device.createBuffer({ size: result.buffer.size, usage: mapRead | copyTarget });
    encoder.copyBufferToBuffer(result.buffer, 0, result.copy, 0, result.buffer.size);
  }
  device.queue.submit([encoder.finish()]);
  for (const { name, copy, expected } of results) {
    await copy.mapAsync(mapRead);
    const actual = new Uint32Array(copy.getMappedRange());
    const at = expected.findIndex((word, i) => word !== null && word !== actual[i]);
    if (at >= 0) throw new Error(`buffer ${name}, word ${at}: expected ${expected[at]}, got ${actual[at]}`);
  }
}

globalThis.gpu = globalThis.navigator?.gpu ?? (await import('webgpu')).create([]);
const device = await (await gpu.requestAdapter()).requestDevice();
let pipeline;
const error = await errorOf(device, () => {
  pipeline = createPipeline(device, request, device.createShaderModule({ code }), vertexShader);
});
if (error) throw new Error(error);
if (words) await run(device, pipeline);
console.log('passed');
globalThis.process?.exit(0);
