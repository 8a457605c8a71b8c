// What three.js finds in an FBX or a GLB file, with each clip played to `seconds` after the one before it.

import { AnimationMixer, Box3, Vector3 } from "three";
import { FBXLoader } from "three/examples/jsm/loaders/FBXLoader.js";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

window.read = async (url, seconds) => {
  const bytes = await new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer", onerror: reject });
    request.onload = () => resolve(request.response);
    request.open("GET", url);
    request.send();
  });
  const loaded = url.endsWith(".glb") ? await new GLTFLoader().parseAsync(bytes, "") : new FBXLoader().parse(bytes, "");
  const root = loaded.scene ?? loaded;
  const mixer = new AnimationMixer(root);
  const takes = {};
  for (const clip of loaded.animations) {
    mixer.stopAllAction().clipAction(clip).play();
    mixer.setTime(seconds);
    root.updateMatrixWorld(true);
    const take = { seconds: clip.duration, joints: {}, morphs: {}, extras: clip.userData };
    root.traverse((node) => {
      if (node.isBone) take.joints[node.name] = node.getWorldPosition(new Vector3()).toArray();
      for (const [name, index] of Object.entries(node.morphTargetDictionary ?? {})) {
        take.morphs[name] = node.morphTargetInfluences[index];
      }
    });
    takes[clip.name] = take;
  }
  return { takes, height: new Box3().setFromObject(root, true).getSize(new Vector3()).y };
};
