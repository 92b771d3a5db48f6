"""Plays tanks with a bot: one machine of a match, or without --listen a whole one in the simulator.

Each machine prints one line of JSON.
"""

import argparse
import contextlib
import dataclasses
import secrets
import sys
from collections import defaultdict

import retcon
from retcon import EventKind, Mode, Phase
from retcon.testkit import Simulator
from tanks import TICK_RATE, Input, Tank, bot, game, landing_point


@dataclasses.dataclass
class Crew:
    """What a game would do with its screen: aim, and show what happens."""

    hits: int = 0
    blasts: int = 0
    next_shot: int = 0
    landing: retcon.Vec3 = retcon.Vec3()

    def after_update(
        self, match: retcon.Match[Input], options: retcon.Options, player: int
    ) -> None:
        self.hits += sum(receipt.hit for receipt in match.receipts())
        self.blasts += sum(effect.action is retcon.Action.CONFIRM for effect in match.effects())

        view = match.view()
        own = view.controlled_by(Tank, player)
        if player < 0 or not own or match.phase is not Phase.RUNNING:
            return
        self.landing = landing_point(view, player, own)
        target = view.controlled_by(Tank, (player + 1) % options.players)
        tick = match.stats().tick
        if options.mode is Mode.SERVER and target and tick >= self.next_shot:
            self.next_shot = tick + 15
            with contextlib.suppress(retcon.OutOfOrderError):  # the last tick has run
                match.shoot(retcon.ray(own.position, target.position - own.position))

    def print(self, match: retcon.Match[Input], machine: int) -> None:
        stats = match.stats()
        finished = "true" if match.phase is Phase.FINISHED else "false"
        print(
            f'{{"machine": {machine}, "finished": {finished}, "tick": {stats.confirmed_tick}, '
            f'"hash": "{stats.confirmed_hash:016x}", "hits": {self.hits}, '
            f'"blasts": {self.blasts}, "landing_z": {self.landing.z:.3f}}}'
        )


def simulate(options: retcon.Options) -> bool:
    crews: defaultdict[int, Crew] = defaultdict(Crew)
    link = retcon.Impairment(rtt_ms=100, jitter_ms=10, loss=0.02)
    with Simulator(game, options, link=link) as simulator:

        @simulator.after_update
        def watch(machine: int, match: retcon.Match[Input]) -> None:
            crews[machine].after_update(match, options, machine)

        report = simulator.run(check=False)
        for machine in sorted(crews):
            crews[machine].print(simulator.match(machine), machine)
    return report.ok


def play(options: retcon.Options, listen: str, peers: list[tuple[int, str]]) -> bool:
    crew = Crew()
    with retcon.Udp(listen) as udp, retcon.Match(game, options) as match:
        for machine, address in peers:
            udp.add_peer(machine, address)
        while match.active:
            udp.update(match)
            crew.after_update(match, options, options.machine)
            for event in match.events():
                if event.kind in (EventKind.ENDED, EventKind.DESYNC):
                    print(event.message, file=sys.stderr)
            udp.wait(match)
        crew.print(match, options.machine)
        return match.phase is Phase.FINISHED


def machine(name: str) -> int:
    return retcon.SERVER if name == "server" else int(name)


def peer(text: str) -> tuple[int, str]:
    name, address = text.split("=", 1)
    return machine(name), address


def main() -> bool:
    parser = argparse.ArgumentParser(prog="tanks", description="Plays tanks with a bot.")
    parser.add_argument("--mode", choices=["peers", "server"], default="server")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--ticks", type=int, default=90)
    parser.add_argument("--machine", type=machine, default=0, help="This one: a number, or server")
    parser.add_argument("--listen", help="HOST:PORT")
    parser.add_argument(
        "--peer", type=peer, action="extend", nargs="+", default=[], help="MACHINE=HOST:PORT"
    )
    flags = parser.parse_args()

    game.sample(bot)
    options = retcon.Options(
        mode=Mode[flags.mode.upper()],
        players=flags.players,
        tick_rate=TICK_RATE,
        ticks=flags.ticks,
        nonce=secrets.randbits(64),
    )
    if not flags.listen:
        return simulate(options)
    awaited = range(flags.players) if flags.machine == retcon.SERVER else ()
    options = dataclasses.replace(options, machine=flags.machine, awaited_machines=awaited)
    return play(options, flags.listen, flags.peer)


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except retcon.RetconError as error:
        print(f"tanks: {error}", file=sys.stderr)
        sys.exit(2)
