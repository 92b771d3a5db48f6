// Tanks drive about, snipe at each other and lob shells. It is the same game as in the other
// languages, and any of them can play any other.
using System;
using Retcon;

namespace Tanks {
  public struct Controls {
    [Field(Low = -1, High = 1)] public sbyte Right, Forward;
    [Field(Momentary = true)] public bool Lob;
  }

  [Entity(Capacity = 8, Preset = Preset.Shooter, PredictionTicks = 8, HistoryTicks = 64,
          HitRadius = 1)]
  public struct Tank {
    [Field(Predicted = true, Precision = TankGame.Grid, Position = true)] public Vec3 Position;
    [Field(Predicted = true, Precision = TankGame.Grid)] public Vec3 Velocity;
    [Field(Authoritative = true, Low = 0, High = 100)] public int Hp;
  }

  [Entity(Capacity = 4, PredictedSpawns = true)]
  public struct Shell {
    [Field(Precision = TankGame.Grid, Position = true)] public Vec3 Position;
    [Field(Precision = TankGame.Grid)] public Vec3 Velocity;
  }

  [Effect]
  public struct Blast {
    [Field(Precision = TankGame.Grid, Incidental = true)] public Vec3 At;
  }

  public static class TankGame {
    public const int TickRate = 30;
    public const double Grid = 0.001;

    public static Game<Controls> Create() {
      var ground = new Scenery(Shape.Box(new Vec3(0, -1, 0), new Vec3(1000, 1, 1000)));
      var game = new Game<Controls>("tanks") { Step = Step, Shot = Judge, Map = ground.Cast };
      game.Entity<Tank>();
      game.Entity<Shell>();
      game.Effect<Blast>();
      return game;
    }

    // The forecast: where a shell lobbed now would come down, for an aiming arc.
    public static Vec3 LandingPoint(View view, int player, Tank tank) {
      Span<Vec3> arc = stackalloc Vec3[90];
      Forecast forecast = view.Now(player).Forecast(ProjectileOf(LobbedFrom(tank)), arc);
      return forecast.Points[forecast.Points.Length - 1];
    }

    // What a player holds at a tick.
    public static Controls Bot(int player, long tick) => new Controls {
      Right = (sbyte)((tick / 15 + player) % 3 - 1),
      Forward = (sbyte)((tick / 20 + player) % 3 - 1),
      Lob = tick % 20 == player,
    };

    // The hit hook: judged on what the shooter saw, and applied now.
    private static void Judge(World world, Shot shot) {
      Receipt receipt = world.SeenBy(shot.Player).Shoot(shot.Query);
      if (receipt.Hit) Damage(world, receipt.Entity, 5);
    }

    private static void Damage(World world, EntityId id, int points) {
      Entity<Tank> tank = world.Find<Tank>(id);
      if (tank.Exists) tank.Value.Hp = Math.Max(0, tank.Value.Hp - points);
    }

    private static void Step(World world, Step<Controls> step) {
      for (int player = 0; player < step.Players; ++player) {
        var start = new Vec3(0, 1, 10.0 * player);
        if (step.Joined(player)) world.Spawn(new Tank { Position = start, Hp = 100 }, player);
        if (step.Left(player)) world.Despawn(world.ControlledBy<Tank>(player).Id);
      }
      foreach (Entity<Shell> shell in world.Each<Shell>()) Fly(world, shell);
      foreach (Entity<Tank> entity in world.Each<Tank>()) {
        ref Tank tank = ref entity.Value;
        Controls input = step.Input(entity.Controller);
        if (input.Lob) world.Spawn(LobbedFrom(tank), entity.Controller);
        tank.Velocity = tank.Velocity * 0.9 + new Vec3(input.Right * 0.5, 0, input.Forward * 0.5);
        tank.Position += tank.Velocity * (1.0 / TickRate);
      }
    }

    private static void Fly(World world, Entity<Shell> shell) {
      Projectile flown = ProjectileOf(shell.Value);
      Receipt receipt = world.Now(shell.Controller).Fly(ref flown);
      shell.Value = new Shell { Position = flown.Position, Velocity = flown.Velocity };
      if (receipt.Verdict == Verdict.Miss) return;
      Damage(world, receipt.Entity, 20);
      world.Emit(new Blast { At = flown.Position }, player: shell.Controller);
      world.Despawn(shell.Id);
    }

    private static Shell LobbedFrom(Tank tank) =>
        new Shell { Position = tank.Position + new Vec3(0, 2, 0), Velocity = new Vec3(0, 5, 8) };

    private static Projectile ProjectileOf(Shell shell) => new Projectile {
      Position = shell.Position,
      Velocity = shell.Velocity,
      Gravity = new Vec3(0, -10, 0),
      Radius = 0.25,
      PositionPrecision = Grid,
      VelocityPrecision = Grid,
    };
  }
}
