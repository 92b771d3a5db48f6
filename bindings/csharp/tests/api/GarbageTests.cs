using System;
using System.Collections.Generic;
using Retcon.Testkit;
using static Retcon.Tests.Expect;

namespace Retcon.Tests {
  internal static class GarbageTests {
    private static object? kept;

    [Test]
    public static void TheCountSeesOneSmallObject() {
      True(Allocated(() => kept = new object()) > 0 && kept != null);
    }

    [Test]
    public static void AServerAndItsClientsMakeNone() => PlayEverything(Mode.Server);

    [Test]
    public static void PeersThatRollBackMakeNone() => PlayEverything(Mode.Peers);

    [Test]
    public static void DatagramsByHandMakeNone() {
      using var pair = new MemoryPair(Ducks.WithBots(), Ducks.WithBots(), ticks: 0);
      pair.Run(100);
      Equal(0, Allocated(() => pair.Run(1000)));
      True(pair.Matches[0].Stats().ConfirmedTick > 1000);
    }

    [Test]
    public static void LookingUpAnAddressMakesNone() {
      Address near = new Address(new byte[] { 9, 1 }), far = new Address(new byte[] { 9, 2 });
      var links = new Dictionary<Address, int> { [near] = 1, [far] = 2 };
      void LookUp() => True(links[near] == 1 && links[far] == 2);

      LookUp();
      Equal(0, Allocated(LookUp));
    }

    [Test]
    public static void UdpMakesNone() {
      using Udp first = Udp.Open("127.0.0.1:0"), second = Udp.Open("127.0.0.1:0");
      first.AddPeer(1, $"127.0.0.1:{second.Port}");
      using Match a = Match.Create(Ducks.WithBots(), new Options {
        TickRate = 1000,
        TimeoutMs = 60_000,
      });
      using Match b = Match.Create(Ducks.WithBots(), new Options {
        TickRate = 1000,
        TimeoutMs = 60_000,
        Machine = 1,
      });
      void RunTo(long tick) {
        while (a.Stats().ConfirmedTick < tick) {
          True(a.Active);
          first.Update(a);
          second.Update(b);
          first.Wait(a);
        }
      }

      RunTo(50);
      Equal(0, Allocated(() => RunTo(350)));
    }

    private static void PlayEverything(Mode mode) {
      using var scenery = new Scenery(Shape.Box(new Vec3(0, -30, 0), new Vec3(9999, 1, 9)));
      Game<Pad> game = Ducks.Game();
      (game.Map, game.Collider) = (scenery.Cast, Shape.Cast);
      game.Confirmed = (view, _, _) => view.First<Duck>();
      game.Received = (view, _) => view.First<Duck>();
      game.Guess = (_, last, _) => last;
      game.Visible<Duck>((_, _, duck) => duck.Exists);
      game.Constrain((in Duck known, ref Duck drawn) => drawn.Position.Y = known.Position.Y);
      game.Shapes((in Duck _, Shapes shapes) => shapes.Add(Shape.Sphere(default, 0.5)));
      game.Step += (world, _) => world.Despawn(world.Spawn(new Hunter()).Id);
      if (mode == Mode.Server) {
        // A client cannot foresee this, so it hears of corrections.
        game.Shot += (world, shot) => world.ControlledBy<Hunter>(shot.Player).Value.Position.Y += 1;
      }
      Scenario scenario = Ducks.Lossy(mode, ticks: 0);
      scenario.Options.RecordBytes = 1 << 16;
      using var simulator = new Simulator(scenario, game);
      var player = new BusyPlayer(mode);
      simulator.AfterUpdate = player.Frame;
      simulator.RunUntil(20_000);

      player.Counts = default;
      long firstTick = simulator.Match(0).Stats().Tick;
      Equal(0, Allocated(() => simulator.RunUntil(80_000)));
      True(simulator.Match(0).Stats().Tick - firstTick > 3000);
      var (drawn, effects, hits, answers, messages, events) = player.Counts;
      True(drawn > 10_000 && effects > 500 && hits > 100 && answers > 100, $"{player.Counts}");
      True(mode != Mode.Server || (messages > 100 && events > 100), $"{player.Counts}");
      True(simulator.Match(0).Stats().Rollbacks > 100);
    }

    private static long Allocated(Action call) {
      long before = GC.GetAllocatedBytesForCurrentThread();
      call();
      return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    // Makes each call that a game might make in a frame.
    private sealed class BusyPlayer {
      public (int Drawn, int Effects, int Hits, int Answers, int Messages, int Events) Counts;

      private readonly Mode mode;
      private readonly int[] frames = new int[2];

      public BusyPlayer(Mode mode) => this.mode = mode;

      public void Frame(int machine, Match match) {
        while (match.NextEvent(out MatchEvent _)) ++Counts.Events;
        while (match.NextEffect(out Effect effect)) {
          if (effect.Is(out Quack _) || effect.Is(out Bang _)) ++Counts.Effects;
        }
        while (match.NextReceipt(out Receipt receipt)) Counts.Hits += receipt.Hit ? 1 : 0;
        while (match.NextAnswer(out Answer answer)) Counts.Answers += answer.Is(out Beg _) ? 1 : 0;
        while (match.NextMessage(out Message message)) Counts.Messages += message.Data.Length;
        while (match.NextRecorded(out _)) { }
        if (machine == Match.Server || match.Stats().ConfirmedTick < 30) return;
        Draw(match);
        Act(match, ++frames[machine]);
      }

      private void Draw(Match match) {
        View view = match.View();
        Span<Vec3> arc = stackalloc Vec3[4];
        foreach (ReadOnlyEntity<Hunter> hunter in view.Each<Hunter>()) {
          Counts.Drawn += match.Appearance(hunter.Id).HasValue ? 1 : 0;
          var shell = new Projectile { Position = hunter.Value.Position, Velocity = Ducks.Down };
          view.Now().Forecast(shell, arc);
        }
        view.Now().Overlap(Shape.Sphere(default, 9), stackalloc Receipt[2]);
        view.Now().Recall<Duck>(view.First<Duck>().Id, out _);
        match.ViewTime<Duck>();
        match.LinkStats(Match.Server);
        match.PlayerStats(0);
      }

      private void Act(Match match, int frame) {
        Vec3 aim = Ducks.AimOf(match) - new Vec3(0.25, 0, 0);
        match.SetInput(new Pad {
          Fire = frame % 10 == 0,
          Aim = frame % 10 == 0 ? aim : default,
          Walk = (sbyte)(frame / 9 % 3 - 1),
        });
        if (match.Readiness<Beg>().Ready) match.Request(new Beg { Coins = 1 });
        if (mode != Mode.Server || frame % 10 != 5) return;
        match.Shoot(Query.Ray(aim, Ducks.Down));
        match.Send(Match.Server, stackalloc byte[1]);
      }
    }
  }
}
