using System;
using static Retcon.Native;

namespace Retcon.Testkit {
  /// <summary>
  /// Finds state that is not saved, and steps that do not repeat, with no network.
  /// </summary>
  public static unsafe class Check {
    /// <summary>For a game whose state is all in entities.</summary>
    public static CheckReport Run(Game game, Options options, Action<Match>? beforeUpdate = null) =>
        Run(Subject.Sharing(game), options, beforeUpdate);

    /// <summary>
    /// Plays Options.Ticks with every player on one machine, and then again under forced rollbacks
    /// and in fresh instances of the game.
    /// </summary>
    /// <param name="beforeUpdate">Sets input and makes requests, in place of Game.Sample.</param>
    public static CheckReport Run(
        Func<Game> makeGame, Options options, Action<Match>? beforeUpdate = null) {
      if (options == null) throw new ArgumentNullException(nameof(options));
      using var arena = new Arena();
      using var subject = new Subject(makeGame) { BeforeUpdate = beforeUpdate };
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

  public sealed class CheckReport {
    internal CheckReport(string? problem, Difference? difference) =>
        (Problem, Difference) = (problem, difference);

    public bool Ok => Problem == null;
    public string? Problem { get; }
    /// <summary>Where a step did not repeat. `Theirs` is the value that it first gave.</summary>
    public Difference? Difference { get; }
  }
}
