// Plays tanks with a bot: one machine of a match, or without --listen a whole one in the simulator.
// Each machine prints one line of JSON.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Retcon;
using Retcon.Testkit;

namespace Tanks {
  internal static class Program {
    private const string Usage =
        "tanks [--mode peers|server] [--players N] [--ticks N] " +
        "[--machine N|server --listen HOST:PORT [--peer MACHINE=HOST:PORT]...]";

    private static int Main(string[] arguments) {
      CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
      try {
        return Run(arguments) ? 0 : 1;
      } catch (Exception error) when (error is RetconException or FormatException) {
        Console.Error.WriteLine($"tanks: {error.Message}");
        return 2;
      }
    }

    private static bool Run(string[] arguments) {
      var options = new Options { Mode = Mode.Server, TickRate = TankGame.TickRate, Ticks = 90 };
      options.Nonce = BitConverter.ToUInt64(Guid.NewGuid().ToByteArray(), 0);
      string listen = "";
      var peers = new List<(int Machine, string Address)>();
      for (int i = 0; i < arguments.Length; i += 2) {
        switch (arguments[i], arguments.ElementAtOrDefault(i + 1)) {
          case ("--mode", "peers"): options.Mode = Mode.Peers; break;
          case ("--mode", "server"): options.Mode = Mode.Server; break;
          case ("--players", string count): options.Players = Number(count); break;
          case ("--ticks", string count): options.Ticks = Number(count); break;
          case ("--machine", string name): options.Machine = MachineNamed(name); break;
          case ("--listen", string address): listen = address; break;
          case ("--peer", string peer) when peer.Split('=') is { Length: 2 } parts:
            peers.Add((MachineNamed(parts[0]), parts[1]));
            break;
          default: throw new FormatException($"cannot read {arguments[i]}. Usage: {Usage}");
        }
      }
      Game<Controls> game = TankGame.Create();
      game.Sample = TankGame.Bot;
      return listen.Length == 0 ? Simulate(game, options) : Play(game, options, listen, peers);
    }

    private static int Number(string text) => int.TryParse(text, out int number)
        ? number
        : throw new FormatException($"{text} is no number");

    private static int MachineNamed(string name) => name == "server" ? Match.Server : Number(name);

    private static bool Simulate(Game game, Options options) {
      var link = new Impairment { RttMs = 100, JitterMs = 10, Loss = 0.02 };
      using var simulator = new Simulator(new Scenario { Options = options, Link = link }, game);
      var crews = simulator.Report().Machines.ToDictionary(machine => machine.Id, _ => new Crew());
      simulator.AfterUpdate = (machine, match) => crews[machine].AfterUpdate(match, options);
      Report report = simulator.Run();
      foreach (int id in crews.Keys.OrderBy(id => id)) crews[id].Print(simulator.Match(id));
      return report.Ok;
    }

    private static bool Play(Game game, Options options, string listen, List<(int, string)> peers) {
      if (options.Machine == Match.Server) {
        options.AwaitedMachines = Enumerable.Range(0, Math.Max(0, options.Players)).ToArray();
      }
      var crew = new Crew();
      using Udp udp = Udp.Open(listen);
      foreach ((int machine, string address) in peers) udp.AddPeer(machine, address);
      using Match match = Match.Create(game, options);
      while (match.Active) {
        udp.Update(match);
        crew.AfterUpdate(match, options);
        while (match.NextEvent(out MatchEvent news)) {
          if (news.Kind is EventKind.Ended or EventKind.Desync) Console.Error.WriteLine(news);
        }
        udp.Wait(match);
      }
      crew.Print(match);
      return match.Phase == Phase.Finished;
    }
  }
}
