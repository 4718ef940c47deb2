/** Text as the `data` of an attachment's part. It runs in workerd and in Node. */
export async function packed(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
  return btoa(
    Array.from(new Uint8Array(await new Response(stream).arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""),
  );
}

/** Texts as consecutive parts. */
export async function partsOf(...texts) {
  let offset = 0;
  return (await Promise.all(texts.map(packed))).map((data) => {
    offset += data.length;
    return { offset: offset - data.length, data };
  });
}
