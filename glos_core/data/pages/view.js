// Drawing the body with WebGL 2, from a camera that circles it.

const SHADOW_PIXELS = 1024;
const CAMERA_DISTANCE = 2.6;
const MOST_PIXEL_RATIO = 2;
// height: of the point looked at, in metres above the neck. reach: the metres in the picture above that point.
const VIEWS = {
  front: { yaw: 0, pitch: 0.05, height: -0.04, reach: 0.46 },
  angle: { yaw: -0.7, pitch: 0.12, height: -0.04, reach: 0.46 },
  side: { yaw: -1.45, pitch: 0.05, height: -0.04, reach: 0.46 },
  close: { yaw: 0, pitch: 0.03, height: 0.02, reach: 0.28 },
};

class View {
  /** Throws if the browser has no WebGL 2. */
  constructor(canvas, body) {
    this.gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
    if (!this.gl) throw new Error("it has no WebGL 2");
    this.body = body;
    this.neckHeight = body.signer.joints[body.signer.jointNames.indexOf("neck")][1];
    this.prepare();
  }

  /** Put all that is needed on the GPU. A phone may drop it while the page is hidden, and then this is called again. */
  prepare() {
    const { gl } = this;
    const { signer } = this.body;
    this.depthProgram = this.program(DEPTH_SHADER);
    this.surfaceProgram = this.program(SURFACE_SHADER);
    const attributes = [[signer.vertices, 3], [this.body.normals, 3], [signer.vertexJoints, 4], [signer.vertexWeights, 4]];
    [this.positionBuffer, this.normalBuffer] = attributes.map(([values, size], location) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, values, gl.DYNAMIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
      return buffer;
    });
    const corners = [0, 1, 2, 0, 2, 3];
    const triangles = new Uint32Array(1.5 * signer.quads.length).map(
      (_, index) => signer.quads[4 * Math.floor(index / 6) + corners[index % 6]],
    );
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, triangles, gl.STATIC_DRAW);

    const shadows = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, shadows);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
    this.shadowTarget = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowTarget);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, shadows, 0);
    gl.enable(gl.DEPTH_TEST);
  }

  program(fragmentShader) {
    const { gl } = this;
    const program = gl.createProgram();
    const sources = [[gl.VERTEX_SHADER, vertexShader(this.body.signer.parents.length)], [gl.FRAGMENT_SHADER, fragmentShader]];
    for (const [kind, source] of sources) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    return program;
  }

  /** Draw the body as it is posed. `camera` has the keys of one of VIEWS. The lights turn with it. */
  draw(camera) {
    const { gl, body } = this;
    const { canvas } = gl;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * ratio));
    if (gl.isContextLost() || !width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    for (const [buffer, values] of [[this.positionBuffer, body.positions], [this.normalBuffer, body.normals]]) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferSubData(gl.ARRAY_BUFFER, 0, values);
    }

    const target = [0, this.neckHeight + camera.height, 0.15];
    const keyLight = direction(camera.yaw + 0.45, 0.5);
    const lightCamera = cameraMatrix({ target, back: keyLight, distance: 6, halfWidth: 0.9, halfHeight: 0.9, depth: 1.5 });
    this.begin(this.depthProgram, this.shadowTarget, SHADOW_PIXELS, SHADOW_PIXELS, lightCamera);
    gl.drawElements(gl.TRIANGLES, 1.5 * body.signer.quads.length, gl.UNSIGNED_INT, 0);

    const back = direction(camera.yaw, camera.pitch);
    const metresAPixel = camera.reach / Math.min(width, height);
    const picture = { halfWidth: width * metresAPixel, halfHeight: height * metresAPixel };
    const matrix = cameraMatrix({ target, back, distance: CAMERA_DISTANCE, ...picture, depth: 1.8 });
    const uniform = this.begin(this.surfaceProgram, null, width, height, matrix);
    gl.uniformMatrix4fv(uniform("lightCamera"), false, lightCamera);
    gl.uniform3fv(uniform("eye"), plus(target, back, CAMERA_DISTANCE));
    gl.uniform3fv(uniform("keyLight"), keyLight);
    gl.uniform3fv(uniform("fillLight"), direction(camera.yaw - 0.9, 0));
    gl.uniform3fv(uniform("rimLight"), direction(camera.yaw - 2.2, 0.5));
    let drawn = 0;
    for (const { look, quads } of body.signer.materials) {
      gl.uniform4fv(uniform("look"), look);
      gl.drawElements(gl.TRIANGLES, 6 * quads, gl.UNSIGNED_INT, 6 * drawn * Uint32Array.BYTES_PER_ELEMENT);
      drawn += quads;
    }
  }

  /** Start one pass over the mesh, and return the function that finds its program's uniforms. */
  begin(program, target, width, height, matrix) {
    const { gl } = this;
    const uniform = (name) => gl.getUniformLocation(program, name);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.useProgram(program);
    gl.uniformMatrix4fv(uniform("camera"), false, matrix);
    gl.uniform4fv(uniform("rotations"), this.body.rotations);
    gl.uniform3fv(uniform("translations"), this.body.translations);
    return uniform;
  }
}
