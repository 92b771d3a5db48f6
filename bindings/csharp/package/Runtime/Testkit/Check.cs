using System;
using static Retcon.Native;

namespace Retcon.Testkit {
  /// <summary>
  /// Finds state that is not saved, and steps that do not repeat, with no network.
  /// </summary>
  public static unsafe class Check {
    /// <summary>For a game whose state is all in entities.</summary>
    public static CheckReport Run(Game game, Options options, CheckOptions? check = null) =>
        Run(Subject.Sharing(game), options, check);

    /// <summary>
    /// Plays Options.Ticks with every player on one machine, and then again under forced rollbacks
    /// and in fresh instances of the game.
    /// </summary>
    /// <param name="makeGame">Is given the machine, or Match.NoMachine in a playback.</param>
    public static CheckReport Run(
        Func<int, Game> makeGame, Options options, CheckOptions? check = null) {
      if (options == null) throw new ArgumentNullException(nameof(options));
      using var arena = new Arena();
      using var subject = new Subject(makeGame) {
        BeforeUpdate = check?.BeforeUpdate,
        AfterUpdate = check?.AfterUpdate,
      };
      RawSubject rawSubject = subject.Describe();
      RawOptions rawOptions = options.Describe(arena);
      var difference = new RawDifference { StructSize = (uint)sizeof(RawDifference) };
      RawError error;
      Status status = retcon_check(&rawSubject, &rawOptions, &difference, &error);
      subject.Rethrow();
      if (status == Status.CheckFailed) {
        return new CheckReport(Copies.Text(error.Message), new Difference(&difference));
      }
      RetconException.Check(status, &error);
      return new CheckReport(null, null);
    }
  }

  /// <summary>Each hook is called with the machine and its match, in each frame.</summary>
  public sealed class CheckOptions {
    /// <summary>Sets input and makes requests. It is not called in a playback.</summary>
    public Action<int, Match>? BeforeUpdate { get; set; }
    /// <summary>Looks at the result.</summary>
    public Action<int, Match>? AfterUpdate { get; set; }
  }

  /// <summary>Whether every step repeated.</summary>
  public sealed class CheckReport {
    internal CheckReport(string? problem, Difference? difference) =>
        (Problem, Difference) = (problem, difference);

    public bool Ok => Problem == null;
    /// <summary>Why not, as a sentence.</summary>
    public string? Problem { get; }
    /// <summary>Where a step did not repeat. `Theirs` is the value that it first gave.</summary>
    public Difference? Difference { get; }
  }
}
