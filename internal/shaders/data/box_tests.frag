#version 450
// Nested boxes, by comparing whole vectors. It has no unsigned type.
layout(std140, set = 0, binding = 0) uniform Params { ivec2 corner; int margin; int count; } params;
layout(location = 0) out vec4 colour;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy) & 15;
  ivec2 low = params.corner & 3, high = low + 12;
  int depth = 0;
  for (int i = 0; i <= (params.count & 3); i++) {
    if (any(lessThan(at, low)) || !all(lessThan(at, high))) break;
    depth += any(equal(at, low)) ? 3 : 1;
    low += 1 + (params.margin & 1);
    high -= 1;
  }
  bvec3 lit = notEqual(ivec3(depth) & ivec3(1, 2, 4), ivec3(0));
  colour = vec4(mix(vec3(0.25), vec3(0.75), lit), all(lit) ? 0.5 : 1.0);
}
