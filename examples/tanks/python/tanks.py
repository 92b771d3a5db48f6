"""Tanks drive about, snipe at each other and lob shells.

The folders beside this one have the same game in other languages, and any can play any other.
"""

import retcon
from retcon import I8, Preset, Rules, Vec3, field

TICK_RATE = 30
GRID = 0.001


@retcon.input
class Input(retcon.Struct):
    right: I8 = field(range=(-1, 1))
    forward: I8 = field(range=(-1, 1))
    lob: bool = field(momentary=True)


@retcon.entity(
    "tank", 8, Rules(preset=Preset.SHOOTER, prediction_ticks=8, history_ticks=64, hit_radius=1)
)
class Tank(retcon.Entity):
    position: Vec3 = field(predicted=True, precision=GRID, position=True)
    velocity: Vec3 = field(predicted=True, precision=GRID)
    hp: int = field(authoritative=True, range=(0, 100), default=100)


@retcon.entity("shell", 4, Rules(predicted_spawns=True))
class Shell(retcon.Entity):
    position: Vec3 = field(precision=GRID, position=True)
    velocity: Vec3 = field(precision=GRID)


@retcon.effect("blast")
class Blast(retcon.Struct):
    at: Vec3 = field(precision=GRID, incidental=True)


game = retcon.Game("tanks", Input, entities=[Tank, Shell], effects=[Blast])
game.map(retcon.Scenery([retcon.box(Vec3(0, -1, 0), Vec3(1000, 1, 1000))]))


def projectile_of(shell: Shell) -> retcon.Projectile:
    return retcon.Projectile(
        position=shell.position,
        velocity=shell.velocity,
        gravity=Vec3(0, -10, 0),
        radius=0.25,
        position_precision=GRID,
        velocity_precision=GRID,
    )


def lobbed_from(tank: Tank) -> Shell:
    return Shell(position=tank.position + Vec3(0, 2, 0), velocity=Vec3(0, 5, 8))


def landing_point(view: retcon.View, player: int, tank: Tank) -> Vec3:
    """The forecast: where a shell lobbed now would come down, for an aiming arc."""
    return view.now(player).forecast(projectile_of(lobbed_from(tank)), ticks=90).points[-1]


def damage(world: retcon.World, id: int, points: int) -> None:
    if tank := world.find(Tank, id):
        tank.hp = max(0, tank.hp - points)


@game.shot
def judge(world: retcon.World, shot: retcon.Shot) -> None:
    """The hit hook: judged on what the shooter saw, and applied now."""
    receipt = world.seen_by(shot.player).shoot(shot.query)
    if receipt.hit:
        damage(world, receipt.entity, 5)


@game.step
def step(world: retcon.World, step: retcon.Step[Input]) -> None:
    for player in range(step.players):
        if step.joined(player):
            world.spawn(Tank(position=Vec3(0, 1, 10 * player)), player)
        if step.left(player) and (wreck := world.controlled_by(Tank, player)):
            world.despawn(wreck.id)
    for shell in world.each(Shell):
        flown = projectile_of(shell)
        receipt = world.now(shell.controller).fly(flown)
        shell.position, shell.velocity = flown.position, flown.velocity
        if receipt.verdict is not retcon.Verdict.MISS:
            damage(world, receipt.entity, 20)
            world.emit(Blast(at=flown.position), player=shell.controller)
            world.despawn(shell.id)
    for tank in world.each(Tank):
        held = step.input(tank.controller)
        if held.lob:
            world.spawn(lobbed_from(tank), tank.controller)
        tank.velocity = tank.velocity * 0.9 + Vec3(held.right * 0.5, 0, held.forward * 0.5)
        tank.position += tank.velocity * (1 / TICK_RATE)


def bot(player: int, tick: int) -> Input:
    """What a player holds at a tick."""
    return Input(
        right=(tick // 15 + player) % 3 - 1,
        forward=(tick // 20 + player) % 3 - 1,
        lob=tick % 20 == player,
    )
