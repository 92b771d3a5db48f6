using System.Collections.Generic;

namespace Retcon.Testkit {
  /// <summary>How a simulated match went.</summary>
  public sealed class Report {
    internal Report(string? problem, IReadOnlyList<MachineReport> machines) =>
        (Problem, Machines) = (problem, machines);

    /// <summary>
    /// There was no desync, no machine is unfinished, and those that remain agree.
    /// </summary>
    public bool Ok => Problem == null;
    /// <summary>Why not, with the seed.</summary>
    public string? Problem { get; }
    /// <summary>Players, spectators, then the server.</summary>
    public IReadOnlyList<MachineReport> Machines { get; }
  }

  /// <summary>How one machine's simulated match went.</summary>
  public sealed class MachineReport {
    internal MachineReport(RawMachineReport raw, Stats stats, IReadOnlyList<LoggedEvent> events) =>
        (Id, Ending, Seconds, Stats, Events) = (raw.Id, raw.Ending, raw.Seconds, stats, events);

    public int Id { get; }
    public Ending Ending { get; }
    /// <summary>From its start, or its last rejoin, until its match ended.</summary>
    public double Seconds { get; }
    public Stats Stats { get; }
    public IReadOnlyList<LoggedEvent> Events { get; }
  }

  /// <summary>An event of a simulated machine's.</summary>
  public sealed class LoggedEvent {
    internal LoggedEvent(double atMs, MatchEvent happened) => (AtMs, Event) = (atMs, happened);

    /// <summary>Since the run began.</summary>
    public double AtMs { get; }
    public MatchEvent Event { get; }
  }
}
