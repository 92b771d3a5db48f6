using System;
using System.Collections.Generic;
using System.Linq;
using Retcon.Testkit;
using static Retcon.Tests.Expect;

namespace Retcon.Tests {
  internal static class RecordingTests {
    [Test]
    public static void APlaybackRepeatsTheMatchAndSeeks() {
      Scenario scenario = Ducks.Lossy(Mode.Peers);
      (scenario.Record, scenario.Options.RecordNotes) = (true, "the marsh, at dawn ☀");
      using var simulator = new Simulator(scenario, Ducks.WithBots());
      Ok(simulator.Run());
      Recording recording = simulator.Recording(0);
      RecordingInfo info = recording.Info;
      Equal(("ducks", "the marsh, at dawn ☀", 240, false),
          (info.Game, info.Notes, info.EndTick, info.CutOff));
      Equal(DifferenceKind.Nowhere, recording.Compare(simulator.Recording(1)).Kind);
      RecordingLog log = recording.ReadLog();
      True(log.Figures.Any(figure => figure.Kind == FigureKind.Rollbacks && figure.Value > 0));
      True(log.Events.Any(happened => happened.Kind == EventKind.Started));

      var activities = new HashSet<Activity>();
      using Match playback = Match.Play(Ducks.Game(), recording, new PlaybackOptions {
        MaxRollbackTicks = 2,
        Activity = activity => activities.Add(activity),
      });
      GC.Collect();
      playback.SetSpeed(double.PositiveInfinity);
      Ducks.Run(playback, 10);
      Equal((Phase.Finished, simulator.Match(0).Stats().ConfirmedHash),
          (playback.Phase, playback.Stats().ConfirmedHash));
      True(activities.Contains(Activity.Restore) && activities.Contains(Activity.Step));
      playback.SetSpeed(0);
      playback.Seek(100);
      playback.SetViewer(1, 50);
      Ducks.Run(playback, 3, 10);
      playback.SeekBy(-4);
      Ducks.Run(playback, 3, 13);
      Equal(96, playback.Stats().Tick);
    }

    [Test]
    public static void AMatchGivesItsRecordingInPartsAndAsAClip() {
      using Match match =
          Ducks.Alone(Ducks.WithBots(), o => (o.Ticks, o.RecordBytes) = (200, 1 << 16));
      var bytes = new List<byte>();
      for (int frame = 0; match.Active; ++frame) {
        Ducks.Run(match, 1, frame);
        while (match.NextRecorded(out ReadOnlyMemory<byte> part)) bytes.AddRange(part.ToArray());
      }
      Equal(200, Recording.Open(bytes.ToArray()).Info.EndTick);
      True(Recording.Open(match.Clip()).Info.HasChanges &&
          !Recording.Open(match.Clip(bare: true)).Info.HasChanges);
      Refused(Status.NotAllowed, "", () => match.Seek(0));

      bytes[bytes.Count / 2] ^= 1;
      Refused(Status.BadRecording, "", () => Recording.Open(bytes.ToArray()));
      Refused(Status.BadRecording, "", () => Recording.Open(ReadOnlySpan<byte>.Empty));
      var other = new Game<Pad>("geese") { Step = (_, _) => { } };
      Refused(Status.BadRecording, "geese", () => Match.Play(other, Recording.Open(match.Clip())));
    }
  }
}
