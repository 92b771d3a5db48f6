using System;
using Retcon.Testkit;

namespace Retcon.Tests {
  internal struct Pad {
    [Field(Momentary = true, Trigger = true)] public bool Fire;
    [Field(Low = -1, High = 1)] public sbyte Walk;
    [Field] public Vec3 Aim;
  }

  [Entity(Capacity = 4, Preset = Preset.Shooter, HitRadius = 0.5)]
  internal struct Duck {
    [Field(Position = true, Precision = 0.001)] public Vec3 Position;
    [Field(Authoritative = true)] public int Wounds;
  }

  [Entity(Capacity = 4, Delegable = true)]
  internal struct Hunter {
    [Field(Position = true, Precision = 0.001)] public Vec3 Position;
    [Field(Consensus = true)] public int Coins;
  }

  [Effect(Policy = Policy.Confirmed)]
  internal struct Quack {
    [Field] public int Wounds;
  }

  [Effect]
  internal struct Bang { }

  [Request(CooldownMs = 200)]
  internal struct Beg {
    [Field(Low = 0, High = 100)] public int Coins;
  }

  // A game that uses a little of everything: hunters shoot at a duck that flies along x.
  internal static class Ducks {
    public const int TooGreedy = 7;
    public static readonly Vec3 Down = new Vec3(0, -20, 0);

    public static Game<Pad> Game() {
      var game = new Game<Pad>("ducks") { Setup = Setup, Step = Step, Shot = Judge };
      game.Entity<Duck>();
      game.Entity<Hunter>();
      game.Effect<Quack>();
      game.Effect<Bang>();
      game.Request<Beg>();
      return game;
    }

    public static Game<Pad> WithBots() {
      Game<Pad> game = Game();
      game.Sample = (player, tick) => new Pad { Walk = (sbyte)((tick / 7 + player) % 3 - 1) };
      return game;
    }

    public static void Setup(World world, int players) {
      world.Spawn(new Duck());
      for (int player = 0; player < players; ++player) world.Spawn(new Hunter(), player);
    }

    public static void Step(World world, Step<Pad> step) {
      foreach (Entity<Duck> duck in world.Each<Duck>()) duck.Value.Position.X += 20.0 / 60;
      foreach (Entity<Hunter> hunter in world.Each<Hunter>()) {
        int player = hunter.Controller;
        Pad pad = step.Input(player);
        hunter.Value.Position.Z += pad.Walk * 0.125;
        if (!pad.Fire) continue;
        world.Emit(new Bang(), hunter.Id, player);
        Wound(world, world.SeenBy(player).Shoot(Query.Ray(pad.Aim, Down)));
      }
      foreach (Request<Beg> beg in world.Requests<Beg>()) {
        if (beg.Value.Coins > 10) {
          beg.Reject(TooGreedy, retryMs: 50);
        } else {
          world.ControlledBy<Hunter>(beg.Player).Value.Coins += beg.Value.Coins;
          beg.Accept();
        }
      }
    }

    // Above the very edge of the duck that this machine draws.
    public static Vec3 AimOf(Match match) =>
        match.View().First<Duck>().Value.Position + new Vec3(0.499999, 10, 0);

    public static Scenario Lossy(Mode mode, long ticks = 240) => new Scenario {
      Options = { Mode = mode, Ticks = ticks, SnapshotEveryTicks = mode == Mode.Server ? 3 : 1 },
      Link = new Impairment { RttMs = 100, JitterMs = 10, Loss = 0.05 },
    };

    public static Match Alone(Game game, Action<Options>? change = null) {
      var options = new Options { Players = 1 };
      change?.Invoke(options);
      return Match.Create(game, options);
    }

    public static void Run(Match match, int frames, int firstFrame = 0) {
      for (int frame = 0; frame < frames; ++frame) match.Update((firstFrame + frame) * 16_667L);
    }

    private static void Judge(World world, Shot shot) =>
        Wound(world, world.SeenBy(shot.Player).Shoot(shot.Query));

    private static void Wound(World world, Receipt receipt) {
      if (!receipt.Hit) return;
      int wounds = ++world.Find<Duck>(receipt.Entity).Value.Wounds;
      world.Emit(new Quack { Wounds = wounds }, receipt.Entity, receipt.Player);
    }
  }
}
