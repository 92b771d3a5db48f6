using System;
using System.Collections.Generic;
using static Retcon.Native;

namespace Retcon.Testkit {
  /// <summary>
  /// Plays a whole match in one process, in simulated time, over simulated links. An exception in
  /// a hook or a game stops the run and is thrown again. Only Dispose frees it and its matches.
  /// </summary>
  public sealed unsafe class Simulator : IDisposable {
    private readonly Subject subject;
    private IntPtr handle;
    private bool isRunning;

    /// <summary>For a game whose state is all in entities.</summary>
    public Simulator(Scenario scenario, Game game) : this(scenario, Subject.Sharing(game)) { }

    /// <summary>For a game with regions or opaque state.</summary>
    /// <param name="makeGame">Is called with each machine, and again for each rejoin.</param>
    public Simulator(Scenario scenario, Func<int, Game> makeGame) {
      if (scenario == null) throw new ArgumentNullException(nameof(scenario));
      using var arena = new Arena();
      RawScenario rawScenario = scenario.Describe(arena);
      subject = new Subject(makeGame);
      RawSubject rawSubject = subject.Describe();
      RawError error;
      IntPtr made;
      Status status = retcon_simulator_create(&rawScenario, &rawSubject, &made, &error);
      if (status != Status.Ok) subject.Dispose();
      Check(status, &error);
      handle = made;
    }

    /// <summary>Is called with the machine and its match in each frame, to set input.</summary>
    public Action<int, Match>? BeforeUpdate {
      get => subject.BeforeUpdate;
      set => subject.BeforeUpdate = value;
    }

    /// <summary>Is called likewise at the end of each frame, to look at the result.</summary>
    public Action<int, Match>? AfterUpdate {
      get => subject.AfterUpdate;
      set => subject.AfterUpdate = value;
    }

    /// <summary>Since the run began.</summary>
    public double NowMs => retcon_simulator_now_ms(Handle);

    private IntPtr Handle =>
        handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(Simulator));

    private IntPtr IdleHandle => isRunning || subject.IsInCallback
        ? throw new InvalidOperationException("a callback cannot run or dispose of its simulator")
        : Handle;

    /// <summary>Runs until every machine is done, or none has made progress for long.</summary>
    public Report Run() {
      IntPtr idle = IdleHandle;
      RawError error;
      isRunning = true;
      Check(retcon_simulator_run(idle, &error), &error);
      return Report();
    }

    /// <summary>Runs to that time. False once every machine is done.</summary>
    public bool RunUntil(double ms) {
      IntPtr idle = IdleHandle;
      RawError error;
      byte running = 0;
      isRunning = true;
      Check(retcon_simulator_run_until(idle, ms, &running, &error), &error);
      return running != 0;
    }

    /// <summary>Adds an incident. One in the past happens now.</summary>
    public void Schedule(Incident incident) {
      incident.StructSize = (uint)sizeof(Incident);
      RawError error;
      RetconException.Check(retcon_simulator_schedule(Handle, &incident, &error), &error);
    }

    /// <summary>That machine's match. A rejoin disposes of it, and makes another.</summary>
    public Match Match(int machine) {
      IntPtr match = retcon_simulator_match(Handle, machine);
      return match != IntPtr.Zero
          ? subject[match]
          : throw new ArgumentOutOfRangeException(
              nameof(machine), $"there is no machine {machine}");
    }

    /// <summary>That machine's events so far, but for those that a hook took first.</summary>
    public IReadOnlyList<LoggedEvent> Events(int machine) {
      var events = new List<LoggedEvent>();
      double atMs = 0;
      for (RawEvent* raw;
           (raw = retcon_simulator_event(Handle, machine, (uint)events.Count, &atMs)) != null;) {
        events.Add(new LoggedEvent(atMs, new MatchEvent(raw)));
      }
      return events;
    }

    /// <summary>That machine's so far, with Scenario.Record. A relay or client has none.</summary>
    public Recording Recording(int machine) {
      RawBytes bytes = retcon_simulator_recorded(Handle, machine);
      if (bytes.Size == 0) {
        throw new RetconException(Status.InvalidArgument, $"machine {machine} recorded nothing");
      }
      return Retcon.Recording.Open(new ReadOnlySpan<byte>(bytes.Data, checked((int)bytes.Size)));
    }

    /// <summary>How the run has gone so far.</summary>
    public Report Report() {
      var machines = new List<MachineReport>();
      var raw = new RawMachineReport { StructSize = (uint)sizeof(RawMachineReport) };
      while (retcon_simulator_report(Handle, (uint)machines.Count, &raw)) {
        machines.Add(new MachineReport(raw, Match(raw.Id).Stats(), Events(raw.Id)));
      }
      RawError error;
      bool ok = retcon_simulator_verdict(Handle, &error) == Status.Ok;
      return new Report(ok ? null : Copies.Text(error.Message), machines);
    }

    /// <summary>Frees its matches too.</summary>
    public void Dispose() {
      if (handle == IntPtr.Zero) return;
      retcon_simulator_destroy(IdleHandle);
      handle = IntPtr.Zero;
      subject.Dispose();
    }

    private void Check(Status status, RawError* error) {
      isRunning = false;
      subject.Rethrow();
      RetconException.Check(status, error);
    }
  }
}
