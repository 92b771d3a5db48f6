// Plays tanks with a bot: one machine of a match, or without --listen a whole one in the simulator.
// Each machine prints one line of JSON.
import { parseArgs } from "node:util";
import { init, Match, type Mode, type Options, server } from "retcon";
import { Simulator } from "retcon/testkit";
import { Udp } from "retcon/udp";
import { Crew } from "./crew.js";
import { bot, game, tickRate } from "./tanks.js";

const machineNamed = (name: string): number => (name === "server" ? server : Number(name));

function simulate(options: Options): boolean {
  const link = { rttMs: 100, jitterMs: 10, loss: 0.02 };
  using simulator = Simulator.create({ options, link }, game.with({ sample: bot }));
  const crews = new Map<number, Crew>();
  simulator.afterUpdate((machine, match) => {
    if (!crews.has(machine)) crews.set(machine, new Crew(machine, options));
    crews.get(machine)?.afterUpdate(match);
  });
  const report = simulator.run();
  for (const [machine, crew] of [...crews].sort(([a], [b]) => a - b))
    console.log(crew.summary(simulator.match(machine)));
  return report.ok;
}

async function play(
  machine: number,
  options: Options,
  listen: string,
  peers: string[],
): Promise<boolean> {
  using udp = await Udp.open(listen);
  for (const [name = "", address = ""] of peers.map((peer) => peer.split("=")))
    udp.addPeer(machineNamed(name), await Udp.resolve(address));
  using match = Match.create(game.with({ sample: bot }), { ...options, machine });
  const crew = new Crew(machine, options);
  while (match.active) {
    udp.update(match);
    crew.afterUpdate(match);
    for (const event of match.events())
      if (event.kind === "ended" || event.kind === "desync") console.error(event.message);
    await udp.wait(match);
  }
  console.log(crew.summary(match));
  return match.phase === "finished";
}

async function main(): Promise<boolean> {
  const { values } = parseArgs({
    options: {
      mode: { type: "string", default: "server" },
      players: { type: "string", default: "2" },
      ticks: { type: "string", default: "90" },
      machine: { type: "string", default: "0" },
      listen: { type: "string" },
      peer: { type: "string", multiple: true, default: [] },
    },
  });
  await init();
  const [machine, players] = [machineNamed(values.machine), Number(values.players)];
  const options = { mode: values.mode as Mode, players, tickRate, ticks: Number(values.ticks) };
  if (values.listen === undefined) return simulate(options);
  const awaitedMachines = machine === server ? [...Array(players).keys()] : [];
  return play(machine, { ...options, awaitedMachines }, values.listen, values.peer);
}

try {
  process.exitCode = (await main()) ? 0 : 1;
} catch (error) {
  console.error(`tanks: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 2;
}
