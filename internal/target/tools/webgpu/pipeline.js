// Returns the message of the first error that work causes, or "".
async function errorOf(device, work) {
  device.pushErrorScope('internal');
  device.pushErrorScope('validation');
  work();
  const invalid = await device.popErrorScope();
  const internal = await device.popErrorScope();
  return (invalid ?? internal)?.message ?? '';
}

// Creates the pipeline that a request describes.
function createPipeline(device, request, module, vertexShader) {
  const fragmentAndCompute = 2 | 4;
  const entry = (b) => ({ binding: b.Binding, visibility: fragmentAndCompute, buffer: { type: b.Type } });
  const bindGroupLayouts = (request.Groups ?? []).map((g) => device.createBindGroupLayout({ entries: g.map(entry) }));
  const layout = device.createPipelineLayout({ bindGroupLayouts });
  const main = { module, entryPoint: request.Entry };
  if (!request.Fragment) return device.createComputePipeline({ layout, compute: main });
  const targets = request.Targets.map((format) => (format ? { format, writeMask: 0 } : null));
  const vertex = { module: device.createShaderModule({ code: vertexShader }) };
  return device.createRenderPipeline({ layout, vertex, fragment: { ...main, targets } });
}
