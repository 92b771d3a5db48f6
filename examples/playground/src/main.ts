import { init } from "retcon";
import { element, write } from "./panel.js";
import { Playground } from "./playground.js";

addEventListener("error", (event) => {
  write("problem", `The match cannot run. ${event.message}`);
  element("problem", HTMLElement).hidden = false;
});

function animate(playground: Playground, lastMs?: number): void {
  requestAnimationFrame((nowMs) => {
    playground.frame(nowMs - (lastMs ?? nowMs));
    animate(playground, nowMs);
  });
}

await init();
animate(new Playground());
