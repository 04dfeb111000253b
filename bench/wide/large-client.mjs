// A client that imports a whole engine, as one does whose network code shares its vectors with the renderer.
import * as three from "three/webgpu";

export function onStart(bot) {
  bot.count("exports", Object.keys(three).length);
  bot.joined("room"); // the duration starts here. A bot that waited would put it off for 30 s.
}
