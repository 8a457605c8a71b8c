// The take as the reviewer has changed it, as a reel. Without changes, it is the take frame for frame.

/** Each of the reel's signs also has its `sentence`, its `position` there, and the `sign` itself. */
function cutTake(sentences) {
  const reel = new Reel();
  const taken = sentences.flatMap((sentence) => sentence.words.flatMap((word) => word.signs.map((sign) => sign.frames)));
  const gapStarts = new Map(taken.map(([start], index) => [start, taken[index - 1]?.[1] ?? 0]));
  const lastAdded = () => reel.to.at(-1) ?? -1;

  // The frames between two sentences, where the hands may rest. Next to a changed sign, their end gives way to a blend.
  const addPause = (start, end, nextStart) => {
    const first = lastAdded() === start - 1 ? start : start + SPLICE_FRAMES;
    reel.add(first, nextStart === end ? end : end - SPLICE_FRAMES);
  };

  reel.add(0, taken[0][0] ? 1 : 0);
  for (const sentence of sentences) {
    const opening = sentence.words[0].signs[0].frames[0];
    sentence.signs().forEach((sign, position) => {
      const start = sign.frames?.[0];
      if (position === 0) addPause(Math.max(gapStarts.get(opening), 1), opening, start);
      else if (gapStarts.get(start) === lastAdded() + 1) reel.add(gapStarts.get(start), start);
      Object.assign(reel.addSign(nameOf(sign), sign.frames), { sentence, position, sign });
    });
  }
  addPause(taken.at(-1)[1], DATA.takeFrames, DATA.takeFrames);
  return reel;
}
