// Skinning, and three lights. The key light casts a soft shadow, which shows how far a hand is from the body.

const vertexShader = (jointCount) => `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 joints;
layout(location = 3) in vec4 weights;
uniform vec4 rotations[${jointCount}];
uniform vec3 translations[${jointCount}];
uniform mat4 camera;
out vec3 worldPosition;
out vec3 worldNormal;

vec3 rotated(vec4 quaternion, vec3 vector) {
  return vector + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, vector) + quaternion.w * vector);
}

void main() {
  vec4 shares = weights / dot(weights, vec4(1.0));
  vec3 restNormal = normalize(normal * 1e4);  // a small quad's is tiny
  worldPosition = worldNormal = vec3(0.0);
  for (int index = 0; index < 4; index++) {
    int joint = int(joints[index]);
    worldPosition += shares[index] * (rotated(rotations[joint], position) + translations[joint]);
    worldNormal += shares[index] * rotated(rotations[joint], restNormal);
  }
  gl_Position = camera * vec4(worldPosition, 1.0);
}`;

const DEPTH_SHADER = `#version 300 es
void main() {}`;

const SURFACE_SHADER = `#version 300 es
precision highp float;
uniform highp sampler2DShadow shadows;
uniform mat4 lightCamera;
uniform vec3 eye, keyLight, fillLight, rimLight;
uniform vec4 look;  // linear RGB, and roughness
in vec3 worldPosition;
in vec3 worldNormal;
out vec4 colour;

float unshadowed(vec3 normal) {
  vec4 seen = lightCamera * vec4(worldPosition + 0.005 * normal + 0.004 * keyLight, 1.0);
  vec3 place = 0.5 + 0.5 * seen.xyz / seen.w;
  float lit = 0.0;
  for (int tap = 0; tap < 8; tap++) {
    float angle = 2.4 * float(tap), reach = 0.0035 * sqrt((float(tap) + 0.5) / 8.0);
    lit += texture(shadows, place + vec3(reach * cos(angle), reach * sin(angle), 0.0));
  }
  return lit / 8.0;
}

void main() {
  vec3 normal = normalize(gl_FrontFacing ? worldNormal : -worldNormal);
  vec3 toEye = normalize(eye - worldPosition);
  float facing = clamp(dot(normal, toEye), 0.0, 1.0);
  float key = max(dot(normal, keyLight), 0.0) * mix(0.3, 1.0, unshadowed(normal));
  float fill = max(dot(normal, fillLight), 0.0);
  float rim = max(dot(normal, rimLight), 0.0) * pow(1.0 - facing, 2.0);
  vec3 light = key * vec3(0.82, 0.78, 0.73) + fill * vec3(0.17, 0.19, 0.22) + 0.21 + 0.06 * normal.y;
  light *= mix(0.6, 1.0, sqrt(facing));  // darker edges part one finger from the next
  float gloss = 1.0 - look.a;
  float shine = pow(max(dot(normal, normalize(keyLight + toEye)), 0.0), exp2(1.0 + 9.0 * gloss));
  vec3 linear = look.rgb * light + key * shine * (0.008 + 0.6 * pow(gloss, 3.0)) + 0.07 * rim;
  colour = vec4(pow(linear, vec3(1.0 / 2.2)), 1.0);
}`;
