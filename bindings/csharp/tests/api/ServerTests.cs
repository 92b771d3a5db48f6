using System;
using System.Collections.Generic;
using System.Linq;
using Retcon.Testkit;
using static Retcon.Tests.Expect;

namespace Retcon.Tests {
  internal static class ServerTests {
    [Test]
    public static void ShotsHitWhatTheClientDrewAndEachEffectPlaysOnce() {
      foreach (bool byTrigger in new[] { true, false }) {
        int frames = 0, fired = 0, bangs = 0;
        var receipts = new List<Receipt>();
        var effects = new List<Effect>();
        using var simulator = new Simulator(Ducks.Lossy(Mode.Server, 400), Ducks.Game());
        simulator.AfterUpdate = (machine, match) => {
          if (machine != 0) return;
          bool fires = simulator.NowMs > 2000 && ++frames % 10 == 0 && fired < 20;
          if (fires) ++fired;
          if (fires && !byTrigger) match.Shoot(Query.Ray(Ducks.AimOf(match), Ducks.Down, tag: 5));
          match.SetInput(
              fires && byTrigger ? new Pad { Fire = true, Aim = Ducks.AimOf(match) } : default);
          while (match.NextReceipt(out Receipt receipt)) receipts.Add(receipt);
          while (match.NextEffect(out Effect effect)) {
            if (effect.Action != EffectAction.Start) continue;
            if (effect.Is(out Bang _)) ++bangs;
            if (effect.Name == "quack") effects.Add(effect);
          }
        };
        Ok(simulator.Run());
        EntityId duck = simulator.Match(0).State().First<Duck>().Id;
        simulator.Dispose();
        Equal(20, receipts.Count(
            r => r.Hit && r.Entity == duck && r.RewoundMs > 100 && r.Tag == (byTrigger ? 0u : 5u)));
        Equal(byTrigger ? 20 : 0, bangs);
        Same(Enumerable.Range(1, 20),
            effects.Select(e => e.Is(out Quack quack) ? quack.Wounds : -1));
        True(effects.All(
            e => (e.Cause.Entity, e.Cause.Player, e.Policy) == (duck, 0, Policy.Confirmed)));
      }
    }

    [Test]
    public static void RequestsAreAcceptedRejectedAndCooledDown() {
      using Simulator simulator = Started(Ducks.Game());
      Match client = simulator.Match(0);
      EntityId duck = client.State().First<Duck>().Id;
      True(client.Readiness<Beg>().Ready);
      RequestId greedy = client.Request(new Beg { Coins = 50 });
      simulator.RunUntil(1500);
      RequestId modest = client.Request(new Beg { Coins = 3 }, duck);
      client.Request(new Beg { Coins = 4 });
      Equal((2, Outcome.Pending),
          (client.Readiness<Beg>().Pending, client.Answer(modest)!.Value.Outcome));
      simulator.RunUntil(2500);

      var answers = new List<Answer>();
      while (client.NextAnswer(out Answer answer)) answers.Add(answer);
      Equal((greedy, Outcome.Rejected, Ducks.TooGreedy),
          (answers[0].Id, answers[0].Outcome, answers[0].Reason));
      Equal((true, duck, 200, "beg"),
          (answers[1].Accepted, answers[1].Target, answers[1].WaitMs, answers[1].Name));
      True(answers[1].Is(out Beg asked) && asked.Coins == 3 && !answers[1].Is(out Quack _));
      Equal(Reason.CoolingDown, answers[2].Reason);
      Equal(3, client.View().ControlledBy<Hunter>(0).Value.Coins);

      Refused(Status.InvalidArgument, "coins", () => client.Request(new Beg { Coins = 101 }));
      int open = 0;
      while (client.TryRequest(new Beg(), out _)) ++open;
      Equal(32, open);
      Refused(Status.BufferFull, "", () => client.Request(new Beg()));
    }

    [Test]
    public static void MessagesArriveWholeAndAFullBufferSaysSo() {
      using Simulator simulator = Started(Ducks.Game());
      Match client = simulator.Match(1), server = simulator.Match(Match.Server);
      byte[] large = Enumerable.Range(0, 5000).Select(i => (byte)(i * 7)).ToArray();
      client.Send(Match.Server, large);
      client.Send(Match.Server, ReadOnlySpan<byte>.Empty);
      simulator.RunUntil(2500);
      True(server.NextMessage(out Message message));
      Equal((1, Delivery.Reliable), (message.From, message.Delivery));
      Same(large, message.Data.ToArray());
      True(server.NextMessage(out message) && message.Data.IsEmpty && !server.NextMessage(out _));

      int sent = 0;
      while (server.TrySend(1, large)) ++sent;
      Equal(3, sent);
      Refused(Status.BufferFull, "", () => server.Send(1, large));
      Throws<RetconException>("", () => client.TrySend(0, large));
    }

    [Test]
    public static void AViewSaysHowEachEntityIsDrawn() {
      Game<Pad> game = Ducks.WithBots();
      long newest = -1;
      game.Received = (view, tick) =>
          newest = view.First<Duck>().Exists ? Math.Max(newest, tick) : newest;
      using Simulator simulator = Started(game);
      Match client = simulator.Match(0);
      ReadOnlyEntity<Duck> duck = client.View().First<Duck>();
      ViewTime time = client.ViewTime<Duck>();
      True(time.Tick > 0 && time.Tick < newest && newest < client.Stats().Tick);
      True(Math.Abs(duck.Value.Position.X - (time.Tick + time.Fraction) * 0.333) < 0.01);
      Equal(Source.Interpolated, client.Appearance(duck.Id)!.Value.Source);
      Equal(Source.Simulated,
          client.Appearance(client.View().ControlledBy<Hunter>(0).Id)!.Value.Source);
      True(client.Appearance(EntityId.None) == null);

      client.SetAids(smoothing: false);
      simulator.RunUntil(1500);
      Equal(client.State().First<Duck>().Value.Position,
          client.View().First<Duck>().Value.Position);
    }

    [Test]
    public static void AGuessedPoseIsConstrained() {
      Game<Pad> game = Ducks.Game();
      game.Constrain((in Duck known, ref Duck drawn) => drawn.Position.Y = known.Position.Y + 3);
      using Simulator simulator = Started(game);
      Equal(0, simulator.Match(0).View().First<Duck>().Value.Position.Y);
      simulator.Schedule(new Incident { Kind = IncidentKind.Cut, Machine = Match.Server, To = 0 });
      simulator.RunUntil(1300);
      Equal(3, simulator.Match(0).View().First<Duck>().Value.Position.Y);
    }

    [Test]
    public static void TheServerHidesEntitiesAndKicks() {
      Game<Pad> game = Ducks.Game();
      game.Visible<Duck>((view, player, duck) => player == 0 && view.Find<Duck>(duck.Id).Exists);
      using Simulator simulator = Started(game);
      True(simulator.Match(0).State().First<Duck>().Exists &&
          !simulator.Match(1).State().First<Duck>().Exists);
      Refused(Status.NotAllowed, "", () => simulator.Match(0).Kick(1));
      Refused(Status.NotAllowed, "", () => simulator.Match(0).SetBudget(1, 5000));
      simulator.Match(Match.Server).SetBudget(0, 5000);
      simulator.Match(Match.Server).Kick(1);
      simulator.RunUntil(2000);
      Equal(Phase.Dropped, simulator.Match(1).Phase);
    }

    [Test]
    public static void AClientEditsWhatIsDelegatedToIt() {
      Game<Pad> game = Ducks.Game();
      game.Setup += (world, _) => world.Delegate(world.ControlledBy<Hunter>(0).Id, 0);
      using Simulator simulator = Started(game);
      ReadOnlyEntity<Hunter> hunter = simulator.Match(0).State().ControlledBy<Hunter>(0);
      var moved = new Hunter { Position = new Vec3(1, 2, 3) };
      True(hunter.Delegated && simulator.Match(0).Edit(hunter.Id, moved));
      True(!simulator.Match(1).Edit(hunter.Id, moved));
      simulator.RunUntil(2000);
      Equal(moved.Position, simulator.Match(1).State().Find<Hunter>(hunter.Id).Value.Position);
    }

    [Test]
    public static void AnEditLeavesWhatTheServerDecides() {
      Game<Pad> game = Ducks.Game();
      game.Setup = (world, _) => world.Delegate(world.Spawn(new Hunter { Coins = 5 }).Id, 0);
      using Match host = Ducks.Alone(game, options => {
        (options.Mode, options.Machine) = (Mode.Server, Match.Server);
        options.PlayerMachines = new[] { Match.Server };
      });
      Ducks.Run(host, 30);
      var moved = new Hunter { Position = new Vec3(1, 2, 3) };
      True(host.Edit(host.State().First<Hunter>().Id, moved));
      Ducks.Run(host, 3, 30);
      Hunter hunter = host.State().First<Hunter>().Value;
      Equal((moved.Position, 5), (hunter.Position, hunter.Coins));
    }

    private static Simulator Started(Game game) {
      var simulator = new Simulator(Ducks.Lossy(Mode.Server, 0), game);
      simulator.RunUntil(1000);
      return simulator;
    }
  }
}
