using System;
using System.Linq;
using System.Runtime.CompilerServices;
using Retcon.Testkit;
using static Retcon.Tests.Expect;

namespace Retcon.Tests {
  internal static class FailureTests {
    [Test]
    public static void AStepsExceptionReachesUpdateAndStopsEveryCallback() {
      int calls = 0;
      Game<Pad> game = Ducks.Game();
      game.Confirmed = (_, _, _) => ++calls;
      game.Step = (_, step) => calls += step.Tick < 5 ? 1 : Explode<int>();
      using Match match = Ducks.Alone(game);
      Exploded(() => Ducks.Run(match, 10));
      Equal((Phase.Failed, 4), (match.Phase, match.Stats().ConfirmedTick));
      int before = calls;
      Ducks.Run(match, 10, 10);
      Equal(before, calls);
      string last = "";
      while (match.NextEvent(out MatchEvent happened)) last = happened.Message;
      Contains("FormatException: the duck exploded", last);
    }

    [Test]
    public static void EveryCallbacksExceptionReachesTheSimulatorsCaller() {
      var faults = new Action<Game<Pad>>[] {
        game => game.Setup = (_, _) => Explode<int>(),
        game => game.Step = (_, _) => Explode<int>(),
        game => game.Shot = (_, _) => Explode<int>(),
        game => game.Sample = (_, _) => Explode<Pad>(),
        game => game.Confirmed = (_, _, _) => Explode<int>(),
        game => game.Received = (_, _) => Explode<int>(),
        game => game.Map = (_, _) => Explode<Contact?>(),
        game => game.Collider = (_, _, _) => Explode<Contact?>(),
        game => game.Visible<Duck>((_, _, _) => Explode<bool>()),
        game => game.Shapes((in Duck _, Shapes _) => Explode<int>()),
        game => game.Constrain((in Duck _, ref Duck _) => Explode<int>()),
      };
      foreach (Action<Game<Pad>> spoil in faults) Exploded(() => Play(Mode.Server, spoil));
      faults = new Action<Game<Pad>>[] {
        game => game.Guess = (_, _, _) => Explode<Pad>(),
        game => game.Opaque(1, _ => Explode<int>(), _ => { }),
        game => game.Opaque(1, _ => 0, _ => Explode<int>()),
        game => {
          game.Opaque(1, _ => 0, _ => { });
          game.Hash = Explode<ulong>;
        },
      };
      foreach (Action<Game<Pad>> spoil in faults) Exploded(() => Play(Mode.Peers, spoil));
      Refused(Status.InvalidGame, "took 2 bytes, of 1",
          () => Play(Mode.Peers, game => game.Opaque(1, _ => 2, _ => { })));
    }

    [Test]
    public static void AnExceptionInAHookOrAMakerReachesItsCaller() {
      Scenario scenario = Ducks.Lossy(Mode.Peers);
      Exploded(() => new Simulator(scenario, _ => Explode<Game>()).Dispose());
      using var before =
          new Simulator(scenario, Ducks.Game()) { BeforeUpdate = (_, _) => Explode<int>() };
      Exploded(() => before.Run());
      using var after =
          new Simulator(scenario, Ducks.Game()) { AfterUpdate = (_, _) => Explode<int>() };
      Exploded(() => after.RunUntil(100));

      int steps = 0;
      Game<Pad> game = Ducks.Game();
      game.Step = (_, _) => steps += steps < 100 ? 1 : Explode<int>();
      Exploded(() => Check.Run(game, new Options { Ticks = 40 }));
    }

    // A client that has taken over hears from its own server while its datagrams are taken.
    [Test]
    public static void AnExceptionWhileDatagramsAreTakenReachesThatCall() {
      bool isTaking = false;
      Game<Pad> game = Ducks.Game();
      game.Received = (_, _) => {
        if (isTaking) Explode<int>();
      };
      Match Create(int machine) => Ducks.Alone(game, options => {
        (options.Mode, options.Machine) = (Mode.Server, machine);
        (options.HostMigration, options.TimeoutMs) = (true, 500);
      });
      using Match server = Create(Match.Server), client = Create(0);
      bool Take(Match match, out Datagram datagram) {
        isTaking = true;
        bool hasOne = match.NextDatagram(out datagram);
        isTaking = false;
        return hasOne;
      }

      void Frame(Match match, Match? other, long nowUs) {
        match.Update(nowUs);
        while (Take(match, out Datagram datagram)) {
          other?.Receive(match.Machine, datagram.Data.Span, nowUs);
        }
      }

      Exploded(() => {
        for (int frame = 0; frame < 600; ++frame) {
          if (frame < 100) Frame(server, client, frame * 16_667L);
          Frame(client, frame < 100 ? server : null, frame * 16_667L);
        }
      });
      True(isTaking, "NextDatagram threw it");
    }

    [Test]
    public static void AnExceptionWhoseMessageThrowsStillComesBack() {
      Game<Pad> game = Ducks.Game();
      game.Step = (_, _) => throw new WordlessException();
      using Match match = Ducks.Alone(game);
      bool cameBack = false;
      try {
        Ducks.Run(match, 10);
      } catch (WordlessException) {
        cameBack = true;
      }
      Equal((true, Phase.Failed), (cameBack, match.Phase));
    }

    [Test]
    public static void AHookThatAQueryOrAViewRunsCannotFreeItsMatch() {
      Action meddle = () => { };
      Game<Pad> game = Ducks.Game();
      game.Shapes((in Duck _, Shapes _) => meddle());
      game.Constrain((in Duck _, ref Duck _) => meddle());
      Query through = Query.Ray(new Vec3(0, 10, 0), Ducks.Down);
      using Match match = Ducks.Alone(game);
      meddle = match.Dispose;
      Throws<InvalidOperationException>("cannot dispose", () => match.State().Now().Cast(through));

      meddle = () => { };
      Scenario scenario = Ducks.Lossy(Mode.Server, 0);
      using var simulator = new Simulator(scenario, game);
      simulator.RunUntil(1000);
      simulator.Match(0).View();
      simulator.Schedule(new Incident { Kind = IncidentKind.Cut, Machine = Match.Server, To = 0 });
      simulator.RunUntil(1300);
      meddle = simulator.Dispose;
      Throws<InvalidOperationException>("cannot run or dispose", () => simulator.Match(0).View());
    }

    [Test]
    public static void TheOthersHearThatAFailedMatchHasLeft() {
      Game<Pad> faulty = Ducks.Game();
      faulty.Step += (_, step) => {
        if (step.Tick == 30) Explode<int>();
      };
      using var pair = new MemoryPair(faulty, Ducks.Game(), ticks: 100);
      Exploded(() => pair.Run(200));
      pair.Run(200);
      Equal((Phase.Failed, Phase.Finished), (pair.Matches[0].Phase, pair.Matches[1].Phase));
    }

    [Test]
    public static void WhatIsKeptPastItsCallbackSaysSo() {
      Action[] uses = Array.Empty<Action>();
      Game<Pad> game = Ducks.Game();
      game.Step = (world, step) => {
        foreach (Action use in uses) Throws<InvalidOperationException>("outside its callback", use);
        Entity<Duck> duck = world.First<Duck>();
        Entities<Duck> ducks = world.Each<Duck>();
        Moment now = world.Now();
        foreach (Request<Beg> beg in world.Requests<Beg>()) {
          uses = new Action[] {
            () => world.Spawn(new Duck()), () => world.Despawn(duck.Id),
            () => world.Emit(new Bang()),
            () => world.Delegate(duck.Id, 0), () => world.SetController(duck.Id, 0),
            () => duck.Value.Wounds = 1, () => ducks.MoveNext(), () => now.Cast(default),
            () => step.Input(0), () => step.EndMatch(), () => beg.Accept(),
          };
        }
      };
      using Match match = Ducks.Alone(game);
      Ducks.Run(match, 3);
      match.Request(new Beg());
      Ducks.Run(match, 5, 3);
      Equal(11, uses.Length);
      foreach (Action use in uses) Throws<InvalidOperationException>("outside its callback", use);
      match.Dispose();
      foreach (Action use in uses) Throws<ObjectDisposedException>("match is disposed", use);
      Throws<InvalidOperationException>("of no match", () => default(World).First<Duck>());
      Throws<InvalidOperationException>("of no match", () => _ = default(Step<Pad>).Tick);
    }

    [Test]
    public static void AViewThatIsKeptPastItsFrameSaysSo() {
      using Match match = Ducks.Alone(Ducks.Game());
      View view = match.View();
      ReadOnlyEntity<Duck> duck = view.First<Duck>();
      Ducks.Run(match, 1);
      Throws<InvalidOperationException>("view is used after its frame", () => view.First<Duck>());
      Throws<InvalidOperationException>(
          "Duck entity is used after its frame", () => _ = duck.Value);

      using var simulator = new Simulator(Ducks.Lossy(Mode.Peers), Ducks.Game());
      view = simulator.Match(0).State();
      simulator.RunUntil(100);
      Throws<InvalidOperationException>("after its frame", () => view.First<Duck>());
    }

    [Test]
    public static void WhatIsDisposedSaysSo() {
      Match match = Ducks.Alone(Ducks.Game());
      Udp udp = Udp.Open("127.0.0.1:0");
      match.Dispose();
      match.Dispose();
      var uses = new Action[] {
        () => match.Update(0), () => match.View(), () => match.SetInput(new Pad()),
        () => _ = match.Phase, () => match.NextEvent(out _), () => match.Leave(),
        () => udp.Update(match), () => udp.Wait(match),
      };
      foreach (Action use in uses) Throws<ObjectDisposedException>("Match", use);
      Throws<ArgumentNullException>("match", () => udp.Update(null!));
      udp.Dispose();
      udp.Dispose();
      Throws<ObjectDisposedException>("Udp", () => udp.AddPeer(1, "127.0.0.1:1"));
      Throws<ObjectDisposedException>("Udp", udp.Flush);

      var scenery = new Scenery();
      scenery.Dispose();
      Throws<ObjectDisposedException>("Scenery", () => scenery.Cast(default, default));
      var simulator = new Simulator(new Scenario(), Ducks.Game());
      Match simulated = simulator.Match(0);
      simulator.Dispose();
      Throws<ObjectDisposedException>("Simulator", () => simulator.Run());
      Throws<ObjectDisposedException>("Match", () => simulated.State());
    }

    [Test]
    public static void ACallbackCannotPullItsMatchFromUnderItself() {
      using Udp udp = Udp.Open("127.0.0.1:0");
      Match? match = null;
      Game<Pad> game = Ducks.Game();
      game.Step = (_, _) => {
        Throws<InvalidOperationException>("cannot update its own match", () => match!.Update(0));
        Throws<InvalidOperationException>("cannot dispose of its own match", match!.Dispose);
        Throws<InvalidOperationException>("cannot use the driver", udp.Dispose);
      };
      game.Map = (_, _) => match!.State().Now().Cast(default).Contact;
      using (match = Ducks.Alone(game)) {
        while (match.Stats().Tick == 0) udp.Update(match);
        Throws<InvalidOperationException>("cannot make hit tests",
            () => match.State().Now().Cast(Query.Ray(default, Ducks.Down)));
      }

      using var simulator = new Simulator(new Scenario(), Ducks.Game());
      Throws<InvalidOperationException>("only its simulator", simulator.Match(0).Dispose);
      Throws<InvalidOperationException>(
          "only its simulator", () => simulator.Match(0).NextDatagram(out _));
      simulator.AfterUpdate = (_, _) => simulator.Dispose();
      Throws<InvalidOperationException>("cannot run or dispose", () => simulator.RunUntil(100));
    }

    [Test]
    public static void ADisposedMatchLetsGoOfItsGame() {
      static WeakReference Played() {
        var state = new long[1];
        Game<Pad> game = Ducks.Game();
        game.Region("state", state);
        Ducks.Alone(game).Dispose();
        return new WeakReference(state);
      }

      // Mono takes any word on the stack for a reference, so a few may survive.
      WeakReference[] states = Enumerable.Range(0, 20).Select(_ => Played()).ToArray();
      GC.Collect();
      True(states.Count(state => state.IsAlive) < 10);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static T Explode<T>() => throw new FormatException("the duck exploded");

    internal static void Exploded(Action call) =>
        Contains(
            nameof(Explode) + "[", Throws<FormatException>("the duck exploded", call).StackTrace);

    // A match with late inputs, shots and an outage, so that every callback is called.
    private static void Play(Mode mode, Action<Game<Pad>> spoil) {
      Scenario scenario = Ducks.Lossy(mode);
      scenario.Incidents.Add(new Incident {
        AtMs = 2000,
        Kind = IncidentKind.Cut,
        Machine = mode == Mode.Server ? Match.Server : 1,
      });
      using var simulator = new Simulator(scenario, _ => {
        Game<Pad> game = Ducks.WithBots();
        spoil(game);
        return game;
      });
      simulator.AfterUpdate = (machine, match) => {
        if (mode != Mode.Server || machine != 0 || simulator.NowMs < 1000) return;
        match.TryShoot(Query.Ray(Ducks.AimOf(match), Ducks.Down));
      };
      simulator.RunUntil(2500);
    }

    private sealed class WordlessException : Exception {
      public override string Message => Explode<string>();
    }
  }
}
