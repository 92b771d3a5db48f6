using System.Collections.Generic;

namespace Retcon {
  /// <summary>What a recording says of how its match went. Each list is in order of time.</summary>
  public sealed class RecordingLog {
    internal RecordingLog(IReadOnlyList<Figure> figures, IReadOnlyList<MatchEvent> events) =>
        (Figures, Events) = (figures, events);

    public IReadOnlyList<Figure> Figures { get; }
    public IReadOnlyList<MatchEvent> Events { get; }
  }
}
