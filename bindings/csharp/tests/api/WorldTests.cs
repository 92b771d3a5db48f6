using System;
using static Retcon.Tests.Expect;

namespace Retcon.Tests {
  internal static class WorldTests {
    private static readonly Query Across = Query.Ray(new Vec3(-5, 0, 0), new Vec3(10, 0, 0));

    [Test]
    public static void EntitiesAreSpawnedFoundAndDespawned() => InStep(Ducks.Game(), world => {
      Entity<Duck> first = world.First<Duck>();
      int spawned = 0;
      while (world.Spawn(new Duck { Wounds = spawned + 1 }).Exists) ++spawned;
      Equal(3, spawned);
      True(world.SetController(first.Id, 0) && first.Controller == 0 && !first.Delegated);
      int wounds = 0;
      foreach (Entity<Duck> duck in world.Each<Duck>()) {
        wounds += duck.Value.Wounds;
        True(world.Despawn(duck.Id));
      }
      Equal(6, wounds);
      True(!first.Exists && !world.Despawn(first.Id) && !world.Find<Duck>(first.Id).Exists);
      world.Spawn(new Duck());
      Throws<InvalidOperationException>("Duck has been despawned", () => first.Value.Wounds = 1);
      Throws<InvalidOperationException>(
          "no such Hunter", () => world.Find<Hunter>(first.Id).Value.Coins = 1);
    });

    [Test]
    public static void HitTestsUseTheGamesShapesMapAndCollider() {
      using var scenery = new Scenery(Shape.Box(new Vec3(0, 3, 0), new Vec3(1, 1, 1), part: 9));
      int asked = 0;
      Game<Pad> game = Ducks.Game();
      game.Map = scenery.Cast;
      game.Collider = (moving, path, target) =>
          ++asked > 0 ? Shape.Cast(moving, path, target) : null;
      game.Shapes((in Duck duck, Shapes shapes) => {
        while (shapes.Add(Shape.Capsule(default, 0.1, 0.25, part: (uint)duck.Wounds))) { }
      });
      InStep(game, world => {
        world.First<Duck>().Value.Wounds = 4;
        Receipt hit = world.Now().Cast(Across);
        Equal((true, 4u, -0.25), (hit.Hit, hit.Contact.Part, Math.Round(hit.Contact.Point.X, 6)));
        Equal(32, asked);
        Query down = Query.Sweep(Shape.Sphere(new Vec3(0, 10, 0), 0.1), Ducks.Down);
        Equal((Verdict.Blocked, 9u),
            (world.Now().Cast(down).Verdict, world.Now().Cast(down).Contact.Part));
        down.Skip = Skip.Map;
        True(world.Now().Cast(down).Hit);
        Equal(Refusal.BadQuery, world.Now().Cast(default).Refusal);
      });
    }

    [Test]
    public static void AnOverlapCountsPastItsRoom() => InStep(Ducks.Game(), world => {
      world.Spawn(new Duck());
      Span<Receipt> found = stackalloc Receipt[3];
      Shape blast = Shape.Sphere(default, 1);
      Equal(2, world.Now().Overlap(blast, found));
      True(found[0].Hit && found[1].Hit && found[0].Entity != found[1].Entity && !found[2].Hit);
      Equal(2, world.Now().Overlap(blast, found.Slice(0, 1)));
      Equal(2, world.Now().Overlap(blast, Span<Receipt>.Empty));
    });

    [Test]
    public static void AForecastEndsWhereTheProjectileDoes() {
      Game<Pad> game = Ducks.Game();
      game.Map = new Scenery(Shape.Box(new Vec3(0, -2, 0), new Vec3(99, 1, 99))).Cast;
      GC.Collect(); // The game alone keeps that scenery.
      GC.WaitForPendingFinalizers();
      InStep(game, world => {
        var shell = new Projectile {
          Position = new Vec3(2, 1, 0),
          Velocity = new Vec3(5, 3, 0),
          Gravity = new Vec3(0, -10, 0),
        };
        Forecast forecast = world.Now().Forecast(shell, stackalloc Vec3[200]);
        Equal(Verdict.Blocked, forecast.End.Verdict);
        int ticks = 1;
        while (world.Now().Fly(ref shell).Verdict == Verdict.Miss) ++ticks;
        Equal((ticks, shell.Position), (forecast.Points.Length, forecast.Points[ticks - 1]));
      });
    }

    [Test]
    public static void AServerLooksIntoItsPast() {
      using Match server = Match.Create(Ducks.Game(), new Options {
        Mode = Mode.Server,
        Machine = Match.Server,
      });
      Ducks.Run(server, 200);
      View state = server.State();
      EntityId duck = state.First<Duck>().Id;
      Moment then = state.At(new ViewTime { Tick = 170 });
      Equal(56.61, Math.Round(then.Recall<Duck>(duck, out _)!.Value.Position.X, 3));
      True(state.At(new ViewTime { Tick = 1 }).Recall<Duck>(duck, out Refusal why) == null &&
          why == Refusal.TooOld);
      var shell = new Projectile { Position = new Vec3(0, 5, 0), Velocity = new Vec3(60, 0, 0) };
      then.CatchUp(ref shell);
      True(Math.Abs(shell.Position.X - (server.Stats().Tick - 170)) < 1.5, $"{shell.Position}");
    }

    [Test]
    public static void ArithmeticIsPortable() {
      Equal(0xE220A8397B1DCDAF, new PortableRandom(0).Next());
      var dice = new PortableRandom(1, 2);
      True(dice.Unit() != dice.Unit() && dice.Between(3, 3) == 3 && dice.Chance(1) &&
          !dice.Chance(0));
      True(Math.Abs(Portable.Atan2(Portable.Sin(0.7), Portable.Cos(0.7)) - 0.7) < 1e-12);
      Quat quarter = new Quat(0, 0, 1, 1).Normalised();
      var x = new Vec3(1, 0, 0);
      True((x.Rotated(quarter * quarter) - -x).Length < 1e-12);
      True((x.Rotated(quarter.Inverse()) - new Vec3(0, -1, 0)).Length < 1e-12);
    }

    private static void InStep(Game<Pad> game, Action<World> test) {
      bool ran = false;
      game.Step = (world, step) => {
        if (step.Tick == 0) test(world);
        ran = true;
      };
      using Match match = Ducks.Alone(game);
      Ducks.Run(match, 3);
      True(ran);
    }
  }
}
