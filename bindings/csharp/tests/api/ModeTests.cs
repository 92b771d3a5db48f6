using System;
using System.Collections.Generic;
using System.Linq;
using Retcon.Testkit;
using static Retcon.Tests.Expect;

namespace Retcon.Tests {
  internal static class ModeTests {
    [Test]
    public static void EveryModeEndsWithEqualStates() {
      foreach (Mode mode in new[] { Mode.Peers, Mode.Lockstep, Mode.Relay, Mode.Server }) {
        Scenario scenario = Ducks.Lossy(mode);
        scenario.Options.Spectators = 1;
        scenario.Secure = mode == Mode.Relay;
        using var simulator = new Simulator(scenario, Ducks.WithBots());
        Report report = simulator.Run();
        Ok(report);
        True(report.Machines.All(machine => machine.Ending == Ending.Finished));
        Stats first = simulator.Match(0).Stats(), second = simulator.Match(1).Stats();
        Equal((239, first.ConfirmedHash), (second.ConfirmedTick, second.ConfirmedHash));
        Equal(Phase.Finished, simulator.Match(2).Phase);
        if (mode != Mode.Server) Equal(mode != Mode.Lockstep, first.Rollbacks > 0);
      }
    }

    [Test]
    public static void APerfectGuessSavesEveryRollback() {
      static long Rollbacks(Func<int, Pad, int, Pad>? guess) {
        Game<Pad> game = Ducks.Game();
        game.Sample = (_, _) => new Pad { Walk = 1 };
        game.Guess = guess;
        using var simulator = new Simulator(Ducks.Lossy(Mode.Peers), game);
        Ok(simulator.Run());
        return simulator.Match(0).Stats().Rollbacks;
      }

      Equal(0, Rollbacks((_, _, _) => new Pad { Walk = 1 }));
      True(Rollbacks((_, last, _) => new Pad { Walk = (sbyte)-last.Walk }) > 50);
    }

    [Test]
    public static void AStepHearsOfPlayersAndEndsTheMatch() {
      var heard = new List<string>();
      Game<Pad> game = Ducks.Game();
      game.Step = (_, step) => {
        if (step.Tick == 200) step.EndMatch();
      };
      game.Confirmed = (view, step, _) => {
        True(view.First<Duck>().Exists && !step.Present(-1) && !step.Present(step.Players));
        if (step.Joined(1)) heard.Add("joined");
        if (step.Left(1)) heard.Add("left");
      };
      Scenario scenario = Ducks.Lossy(Mode.Server, 0);
      scenario.Incidents.Add(new Incident { AtMs = 1000, Kind = IncidentKind.Leave, Machine = 1 });
      using var simulator = new Simulator(scenario, game);
      simulator.RunUntil(1800);
      Match gone = simulator.Match(1);
      simulator.Schedule(new Incident { Kind = IncidentKind.Rejoin, Machine = 1 });
      Ok(simulator.Run());
      Equal("joined left joined", string.Join(" ", heard));
      Equal(200, simulator.Match(Match.Server).Stats().ConfirmedTick);
      Throws<ObjectDisposedException>("Match", () => gone.Stats());
    }

    [Test]
    public static void AClientTakesOverFromALostServer() {
      int inherited = 0;
      Game<Pad> game = Ducks.WithBots();
      game.Inherit = (world, _) => world.First<Duck>().Value.Wounds = 40 + ++inherited;
      Scenario scenario = Ducks.Lossy(Mode.Server, 400);
      (scenario.Options.HostMigration, scenario.Options.TimeoutMs) = (true, 1000);
      scenario.Incidents.Add(new Incident {
        AtMs = 2000,
        Kind = IncidentKind.Kill,
        Machine = Match.Server,
      });
      using var simulator = new Simulator(scenario, game);
      Ok(simulator.Run());
      Equal(41, simulator.Match(1).State().First<Duck>().Value.Wounds);
      True(simulator.Events(1).Any(
          timed => timed.Event.Kind == EventKind.HostChanged && timed.AtMs > 2000));
    }

    [Test]
    public static void AScenarioShapesLinksAndClocks() {
      var scenario = new Scenario {
        Options = { Ticks = 200, Players = 3, PlayerMachines = new[] { 1, 0, 1 } },
      };
      scenario.Overrides.Add(new LinkOverride { From = 0, To = 1, Link = { RttMs = 120 } });
      scenario.Machines.Add(new MachineModel { Id = 1, FrameRate = 240 });
      var frames = new int[2];
      using var simulator = new Simulator(scenario, Ducks.Game()) {
        BeforeUpdate = (machine, match) => {
          ++frames[machine];
          if (machine == 0) match.SetInput(new Pad { Walk = 1 });
        },
      };
      simulator.RunUntil(2000);
      Match match = simulator.Match(1);
      True(Math.Abs(frames[1] - 4 * frames[0]) < 8, $"{frames[1]} frames are 4 times {frames[0]}");
      True(match.LinkStats(0)!.Value.RttUs > 60_000 && match.LinkStats(5) == null);
      True(match.PlayerStats(1)!.Value.Machine == 0 && match.PlayerStats(3) == null);
      True(match.State().ControlledBy<Hunter>(1).Value.Position.Z > 5);
      Equal(0, match.State().ControlledBy<Hunter>(0).Value.Position.Z);
      Throws<ArgumentOutOfRangeException>("no machine 9", () => simulator.Match(9));
      scenario.Link = new Impairment { Loss = 2 };
      Throws<RetconException>("loss", () => new Simulator(scenario, Ducks.Game()).Dispose());
    }

    [Test]
    public static void AGameMakesTicksDueDelaysInputAndLeaves() {
      using Match match = Ducks.Alone(Ducks.Game());
      match.SetInputDelay(0, 3);
      match.AllowTicks(5);
      Ducks.Run(match, 30);
      Equal((5, 3), (match.Stats().Tick, match.PlayerStats(0)!.Value.InputDelayTicks));
      True(!match.Congested);
      match.Leave();
      Ducks.Run(match, 1, 30);
      Equal(Phase.Left, match.Phase);
    }

    [Test]
    public static void APeerTakesAnothersState() {
      Scenario scenario = Ducks.Lossy(Mode.Peers, 0);
      scenario.Options.StateTransfer = true;
      using var simulator = new Simulator(scenario, Ducks.WithBots());
      simulator.RunUntil(1000);
      True(simulator.Match(1).NextUpdateUs > 0);
      simulator.Match(1).TakeState(0);
      simulator.RunUntil(3000);
      True(simulator.Events(1).Any(timed => timed.Event.Kind == EventKind.StateTaken));
    }

    [Test]
    public static void ADesyncNamesItsField() {
      int made = 0;
      using var simulator = new Simulator(Ducks.Lossy(Mode.Peers), _ => {
        Game<Pad> game = Ducks.Game();
        int wounds = made++;
        game.Step += (world, step) =>
            world.First<Duck>().Value.Wounds = step.Tick >= 50 ? wounds : 0;
        return game;
      });
      Contains("seed", simulator.Run().Problem);
      Difference found = simulator.Events(0).First(
          timed => timed.Event.Kind == EventKind.Desync).Event.Difference!;
      Equal((50, "duck", "wounds", "0", "1"),
          (found.Tick, found.EntityType, found.Field, found.Ours, found.Theirs));
    }

    [Test]
    public static void RegionsAndSavesRollBack() {
      var tills = new List<long[]>();
      Game<Pad> Make(bool savesPurse) {
        var till = new long[1];
        long purse = 0;
        tills.Add(till);
        Game<Pad> game = Ducks.WithBots();
        game.Step = (_, step) => {
          purse += 2 + step.Input(0).Walk * step.Input(1).Walk;
          till[0] += purse;
        };
        game.Region("till", till);
        game.Region("not blittable", new Pad[2]);
        if (savesPurse) {
          game.Opaque(8, bytes => BitConverter.TryWriteBytes(bytes, purse) ? 8 : -1,
              bytes => purse = BitConverter.ToInt64(bytes));
          game.Hash = () => (ulong)purse;
        }
        return game;
      }

      using (var simulator = new Simulator(Ducks.Lossy(Mode.Peers), _ => Make(true))) {
        simulator.RunUntil(1000);
        GC.Collect(); // which would move an array that is not pinned
        Ok(simulator.Run());
        True(simulator.Match(0).Stats().Rollbacks > 0 && tills[0][0] > 0 &&
            tills[0][0] == tills[1][0]);
      }
      var options = new Options { Ticks = 40 };
      CheckReport sound = Check.Run(_ => Make(true), options);
      CheckReport leaky = Check.Run(_ => Make(false), options);
      True(sound.Ok && sound.Difference == null, sound.Problem);
      Equal((false, DifferenceKind.InRegion, "till"),
          (leaky.Ok, leaky.Difference!.Kind, leaky.Difference.Field));

      Game<Pad> game = Make(true);
      Refused(Status.InvalidGame, "pass a function", () => Check.Run(game, options));
      using (Ducks.Alone(game)) {
        Refused(Status.InvalidGame, "another match is using", () => Ducks.Alone(game));
      }
      Ducks.Alone(game).Dispose();
    }

    [Test]
    public static void ACheckTakesInputFromItsHookAndNamesTheField() {
      int shots = 0;
      Game<Pad> game = Ducks.Game();
      var options = new Options { Players = 1, Ticks = 40 };
      var firing = new CheckOptions {
        BeforeUpdate = (_, match) => match.SetInput(new Pad { Fire = true }),
      };
      True(Check.Run(game, options, firing).Ok);
      game.Step += (world, step) =>
          world.First<Duck>().Value.Wounds = step.Input(0).Fire ? ++shots : 0;
      True(Check.Run(game, options).Ok);
      Contains("wounds", Check.Run(game, options, firing).Problem);
    }
  }
}
