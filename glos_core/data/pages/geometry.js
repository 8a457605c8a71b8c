// Vectors are [x, y, z], and quaternions [x, y, z, w]. Y is up, and the signer faces +Z.

const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);
const plus = (a, b, scale = 1) => a.map((value, axis) => value + scale * b[axis]);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

function unit(vector) {
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

function rotvecToQuaternion(x, y, z) {
  const angle = Math.hypot(x, y, z);
  const scale = angle ? Math.sin(angle / 2) / angle : 0;
  return [x * scale, y * scale, z * scale, Math.cos(angle / 2)];
}

/** The rotation that turns by `inner` first, and then by `outer`. */
function composed(outer, inner) {
  const [a, b] = [outer.slice(0, 3), inner.slice(0, 3)];
  return [...plus(plus(cross(a, b), a, inner[3]), b, outer[3]), outer[3] * inner[3] - dot(a, b)];
}

function rotated(quaternion, vector) {
  const axis = quaternion.slice(0, 3);
  return plus(vector, cross(axis, plus(cross(axis, vector), vector, quaternion[3])), 2);
}

/** The unit vector that is `yaw` radians round from +Z toward +X, and `pitch` radians above the horizon. */
const direction = (yaw, pitch) => [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];

/**
 * The matrix, column after column, from the world to the picture of a camera that stands `distance` from `target`
 * along `back`. The picture has `halfWidth` and `halfHeight` at the target, and reaches `depth` before and behind it.
 */
function cameraMatrix({ target, back, distance, halfWidth, halfHeight, depth }) {
  const right = unit(cross([0, 1, 0], back));
  const eye = plus(target, back, distance);
  const row = (axis, scale) => [...axis, -dot(axis, eye)].map((value) => value * scale);
  const [near, far] = [distance - depth, distance + depth];
  const rows = [
    row(right, distance / halfWidth),
    row(cross(back, right), distance / halfHeight),
    plus(row(back, (near + far) / (near - far)), [0, 0, 0, (2 * near * far) / (near - far)]),
    row(back, -1),
  ];
  return [0, 1, 2, 3].flatMap((column) => rows.map((values) => values[column]));
}
