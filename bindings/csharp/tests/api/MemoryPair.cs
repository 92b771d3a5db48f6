using System;

namespace Retcon.Tests {
  // Two peers whose datagrams are passed by hand, once a frame.
  internal sealed class MemoryPair : IDisposable {
    private long nowUs;

    public MemoryPair(Game first, Game second, long ticks) => Matches = new[] {
      Match.Create(first, new Options { Machine = 0, Ticks = ticks }),
      Match.Create(second, new Options { Machine = 1, Ticks = ticks }),
    };

    public Match[] Matches { get; }

    public void Run(int frames) {
      for (int frame = 0; frame < frames; ++frame) {
        nowUs += 16_667;
        foreach (Match match in Matches) {
          match.Update(nowUs);
          while (match.NextDatagram(out Datagram datagram)) {
            Matches[datagram.To].Receive(match.Machine, datagram.Data.Span, nowUs);
          }
        }
      }
    }

    public void Dispose() => Array.ForEach(Matches, match => match.Dispose());
  }
}
