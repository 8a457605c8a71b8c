// The signer's pose: its joints, which the GPU skins the mesh to, and its face, which is shaped here.

class Body {
  /** `signer` and `frames` are as unpacking.js gives them. */
  constructor(signer, frames) {
    this.signer = signer;
    this.frames = frames;
    this.positions = signer.vertices.slice();
    this.normals = new Float32Array(signer.vertices.length);
    // For each joint, the rotation and then the translation that take a vertex from the rest pose.
    this.rotations = new Float32Array(4 * signer.parents.length);
    this.translations = new Float32Array(3 * signer.parents.length);

    const quadCount = signer.quads.length / 4;
    const everyQuad = Array.from({ length: quadCount }, (_, quad) => signer.quads.subarray(4 * quad, 4 * quad + 4));
    const shaped = new Set(signer.shapes.flatMap((shape) => [...shape.vertices]));
    this.faceQuads = everyQuad.filter((quad) => quad.some((vertex) => shaped.has(vertex)));
    this.addNormals(everyQuad, 1);
    this.addNormals(this.faceQuads, -1);
    this.normalsWithoutFace = this.normals.slice();
  }

  /** Take the pose that is a blend of frames, given as pairs of a frame and its share. */
  pose(blend) {
    const { parents, joints } = this.signer;
    const world = [];
    parents.forEach((parent, joint) => {
      const local = this.blendedRotation(blend, joint);
      const above = world[parent];
      const rotation = above ? composed(above.rotation, local) : local;
      const place = above ? plus(rotated(above.rotation, joints[joint]), above.translation) : joints[joint];
      const translation = plus(place, rotated(rotation, joints[joint]), -1);
      world.push({ rotation, translation });
      this.rotations.set(rotation, 4 * joint);
      this.translations.set(translation, 3 * joint);
    });
    this.shapeFace(blend);
  }

  feature(frame, column) {
    return this.frames.levels[frame * this.frames.width + column] * this.frames.step;
  }

  blendedRotation(blend, joint) {
    let sum = [0, 0, 0, 0];
    for (const [frame, share] of blend) {
      const quaternion = rotvecToQuaternion(...[0, 1, 2].map((axis) => this.feature(frame, 3 * joint + axis)));
      sum = plus(sum, quaternion, dot(sum, quaternion) < 0 ? -share : share);
    }
    return unit(sum);
  }

  shapeFace(blend) {
    const { positions, signer } = this;
    positions.set(signer.vertices);
    signer.shapes.forEach(({ vertices, offsets }, shape) => {
      const column = 3 * signer.parents.length + shape;
      const weight = blend.reduce((sum, [frame, share]) => sum + share * this.feature(frame, column), 0);
      for (let index = 0; weight && index < vertices.length; index++) {
        for (let axis = 0; axis < 3; axis++) positions[3 * vertices[index] + axis] += weight * offsets[3 * index + axis];
      }
    });
    this.normals.set(this.normalsWithoutFace);
    this.addNormals(this.faceQuads, 1);
  }

  /** Add each quad's normal, which is the cross product of its diagonals, to those of its corners. */
  addNormals(quads, sign) {
    const { positions: p, normals } = this;
    for (const quad of quads) {
      const a = 3 * quad[0], b = 3 * quad[1], c = 3 * quad[2], d = 3 * quad[3];
      const ux = p[c] - p[a], uy = p[c + 1] - p[a + 1], uz = p[c + 2] - p[a + 2];
      const vx = p[d] - p[b], vy = p[d + 1] - p[b + 1], vz = p[d + 2] - p[b + 2];
      for (let corner = 0; corner < 4; corner++) {
        normals[3 * quad[corner]] += sign * (uy * vz - uz * vy);
        normals[3 * quad[corner] + 1] += sign * (uz * vx - ux * vz);
        normals[3 * quad[corner] + 2] += sign * (ux * vy - uy * vx);
      }
    }
  }
}
