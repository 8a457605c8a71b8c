// Reading the tables that glos_core/pages/packing.py wrote.

async function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A table's values, row after row, in a typed array of the given kind. `step` overrides the table's own. */
async function unpacked(table, Kind = Float32Array, step = table.step) {
  const { rows, columns } = table;
  const planes = await inflated(table.codes);
  const values = new Kind(rows * columns);
  for (let column = 0; column < columns; column++) {
    let level = 0;
    for (let row = 0; row < rows; row++) {
      let code = 0;
      for (let at = column * rows + row, shift = 0; at < planes.length; at += values.length, shift += 8) {
        code |= planes[at] << shift;
      }
      level += (code >>> 1) ^ -(code & 1);
      values[row * columns + column] = level * step;
    }
  }
  return values;
}

async function unpackedSigner(signer) {
  const shapes = [];
  for (const shape of signer.shapes) {
    shapes.push({ vertices: await unpacked(shape.vertices, Uint32Array), offsets: await unpacked(shape.offsets) });
  }
  return {
    ...signer,
    shapes,
    vertices: await unpacked(signer.vertices),
    quads: await unpacked(signer.quads, Uint32Array),
    vertexJoints: await unpacked(signer.vertexJoints),
    vertexWeights: await unpacked(signer.vertexWeights),
  };
}

/** Frames stay whole numbers of steps, which halves their memory. A row has each joint's rotation vector, then the face. */
async function unpackedFrames(table) {
  return { levels: await unpacked(table, Int16Array, 1), width: table.columns, step: table.step };
}
