using System;
using static Retcon.Native;

namespace Retcon {
  // Making a recording, and playing one back.
  public sealed unsafe partial class Match {
    private byte[] recordedBuffer = Array.Empty<byte>();

    /// <summary>Makes a match that steps the game with the recorded inputs.</summary>
    public static Match Play(Game game, Recording recording, PlaybackOptions? options = null) {
      if (recording == null) throw new ArgumentNullException(nameof(recording));
      options ??= new PlaybackOptions();
      return Play(game, recording.Data, options.Describe(), options.Activity);
    }

    /// <summary>
    /// Takes the next bytes to append to the recording's file, with Options.RecordBytes. The next
    /// call writes over them.
    /// </summary>
    public bool NextRecorded(out ReadOnlyMemory<byte> data) {
      RawBytes* raw = retcon_match_next_recorded(Handle);
      data = raw != null ? Copies.Into(ref recordedBuffer, raw->Data, raw->Size) : default;
      return raw != null;
    }

    /// <summary>A whole recording of what is final, from the key frame before that tick.</summary>
    /// <param name="bare">
    /// Leaves out the changes and figures, for one that goes to a client.
    /// </param>
    public byte[] Clip(long from = 0, bool bare = false) {
      uint flags = FieldAttribute.Bit(bare, RETCON_CLIP_BARE);
      RawError error;
      nuint size = 0;
      HadRoom(retcon_match_clip(Handle, from, flags, null, 0, &size, &error), &error);
      var clip = new byte[size];
      fixed (byte* data = clip) {
        Check(retcon_match_clip(Handle, from, flags, data, size, &size, &error), &error);
      }
      return clip;
    }

    /// <summary>In a playback: 1 at first. 0 pauses, and infinity goes as fast as it may.</summary>
    public void SetSpeed(double speed) {
      RawError error;
      Check(retcon_match_set_speed(Handle, speed, &error), &error);
    }

    /// <summary>
    /// In a playback: goes to that state in the next updates, and starts no effect.
    /// </summary>
    public void Seek(long tick) {
      RawError error;
      Check(retcon_match_seek(Handle, tick, &error), &error);
    }

    /// <summary>In a playback: pauses, and goes that many ticks on, or back.</summary>
    public void SeekBy(int ticks) {
      RawError error;
      Check(retcon_match_seek_by(Handle, ticks, &error), &error);
    }

    /// <summary>In a playback: draws what that player does not control that much earlier.</summary>
    public void SetViewer(int player, double behindMs = 0) {
      RawError error;
      Check(retcon_match_set_viewer(Handle, player, behindMs, &error), &error);
    }

    internal static Match Play(
        Game game, byte[] data, RawPlaybackOptions options, Action<Activity>? activity) {
      Status Create(MatchContext context, RawGame* raw, IntPtr* made, RawError* error) {
        RawPlaybackOptions whole = options;
        if (activity != null) {
          context.Activity = activity;
          whole.Context = context.Pointer;
          whole.Activity = GameCallbacks.ActivityPointer;
        }
        return retcon_match_play(raw, context.Pin(data), (nuint)data.Length, &whole, made, error);
      }
      return new Match(Make(game, Create), NoMachine, Array.Empty<int>());
    }
  }
}
