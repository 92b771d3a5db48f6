// Plays tanks in a page: against a server over WebSocket, or against another page over WebRTC.
import { type Driver, init, Match, type Options, server } from "retcon";
import { WebRtc } from "retcon/webrtc";
import { WebSockets } from "retcon/websocket";
import { Crew, snipe } from "../node/crew.js";
import { bot, game, type Input, Tank, tickRate } from "../node/tanks.js";
import { Picture } from "./picture.js";

function element<T extends HTMLElement = HTMLInputElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

const canvas = element<HTMLCanvasElement>("canvas");
const picture = new Picture(canvas);
const held = new Set<string>();
let playing = false;

function readKeys(): Input {
  const axis = (less: string, more: string): number =>
    Number(held.has(more)) - Number(held.has(less));
  return {
    right: axis("ArrowUp", "ArrowDown"),
    forward: axis("ArrowLeft", "ArrowRight"),
    lob: held.delete("Space"),
  };
}

async function play(driver: Driver, machine: number, given: Options): Promise<void> {
  if (playing) throw new Error("A match is under way.");
  const options = { ...given, machine, tickRate, ticks: element("#ticks").valueAsNumber };
  const isBot = element("#bot").checked;
  using match = Match.create(isBot ? game.with({ sample: bot }) : game, options);
  const crew = new Crew(machine, options);
  canvas.onclick = (click) => {
    const own = match.view().controlledBy(Tank, machine);
    if (own && options.mode === "server") snipe(match, own.position, picture.pointAt(click));
  };
  playing = true;
  element("#status").value = "Connecting";
  try {
    while (match.active) {
      if (!isBot) match.setInput(readKeys());
      driver.update(match);
      crew.afterUpdate(match, isBot);
      picture.draw(match.view(), machine, crew.landing);
      for (const event of match.events()) element("#status").value = event.message;
      await new Promise(requestAnimationFrame);
    }
    element("#summary").value = crew.summary(match);
  } finally {
    playing = false;
    canvas.onclick = null;
  }
}

function onClick(selector: string, work: () => Promise<void>): void {
  element(selector).onclick = () => {
    element(selector).blur();
    work().catch((error: unknown) => (element("#status").value = String(error)));
  };
}

await init();
const webrtc = new WebRtc();

onClick("#join", async () => {
  using sockets = new WebSockets();
  sockets.addPeer(server, element("#url").value);
  await play(sockets, element("#seat").valueAsNumber, {
    mode: "server",
    players: element("#players").valueAsNumber,
  });
});

// A real game would carry these two texts through its lobby.
onClick("#offer", async () => {
  element("#ours").value = await webrtc.offer(1);
});
onClick("#answer", async () => {
  element("#ours").value = await webrtc.answer(0, element("#theirs").value);
  await play(webrtc, 1, { mode: "peers" });
});
onClick("#accept", async () => {
  await webrtc.accept(1, element("#theirs").value);
  await play(webrtc, 0, { mode: "peers" });
});

onkeydown = (key) => {
  if (!playing || !/^(Arrow|Space)/.test(key.code)) return;
  key.preventDefault();
  if (!key.repeat) held.add(key.code);
};
onkeyup = ({ code }) => code !== "Space" && held.delete(code);
onblur = () => held.clear();
element("#status").value = "Ready";
element<HTMLFieldSetElement>("#lobby").disabled = false;
