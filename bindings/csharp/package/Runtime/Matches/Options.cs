using System;

namespace Retcon {
  public sealed unsafe partial class Options {
    /// <summary>In place of a setting: Retcon chooses.</summary>
    public const int Automatic = Native.RETCON_AUTO;
    /// <summary>In place of an interpolation delay: one that follows the link.</summary>
    public const int Adaptive = Native.RETCON_ADAPTIVE;

    public Options() {
      fixed (RawOptions* defaults = &raw) {
        Native.retcon_options_init(defaults, (nuint)sizeof(RawOptions));
      }
    }

    /// <summary>One for each player. Null puts player p on machine p.</summary>
    public int[]? PlayerMachines { get; set; }
    /// <summary>A server starts once these are connected.</summary>
    public int[]? AwaitedMachines { get; set; }
    /// <summary>The game's own text for a recording, such as its map.</summary>
    public string? RecordNotes { get; set; }

    internal RawOptions Describe(Arena arena) {
      if (PlayerMachines != null && PlayerMachines.Length != Players) {
        throw new RetconException(
            Status.InvalidOptions, "PlayerMachines must name one machine for each player");
      }
      RawOptions whole = raw;
      whole.PlayerMachines = arena.Copy(PlayerMachines ?? Array.Empty<int>());
      whole.AwaitedMachines = arena.Copy(AwaitedMachines ?? Array.Empty<int>());
      whole.AwaitedMachineCount = AwaitedMachines?.Length ?? 0;
      whole.RecordNotes = arena.Text(RecordNotes);
      return whole;
    }
  }

  public sealed unsafe partial class PlaybackOptions {
    /// <summary>
    /// Hears of each change of activity, for a profiler. It must not call the match.
    /// </summary>
    public Action<Activity>? Activity { get; set; }

    internal RawPlaybackOptions Describe() {
      RawPlaybackOptions whole = raw;
      whole.StructSize = (uint)sizeof(RawPlaybackOptions);
      return whole;
    }
  }
}
