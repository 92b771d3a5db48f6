using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Retcon.Native;

namespace Retcon {
  /// <summary>A recording, which can be read without its game. It needs no disposing.</summary>
  public sealed unsafe class Recording {
    private static readonly IntPtr FigurePointer = Callback.To<RecordingReadLogFigure>(OnFigure);
    private static readonly IntPtr EventPointer = Callback.To<RecordingReadLogEvent>(OnEvent);

    private Recording(byte[] data) {
      Data = data;
      using var opened = new Opened(data);
      var raw = new RawRecordingInfo { StructSize = (uint)sizeof(RawRecordingInfo) };
      retcon_recording_describe(opened.Handle, &raw);
      Info = new RecordingInfo(&raw);
    }

    public RecordingInfo Info { get; }
    public ReadOnlyMemory<byte> Bytes => Data;

    internal byte[] Data { get; }

    /// <summary>
    /// Copies and checks the bytes. One that was cut off opens as far as it goes.
    /// </summary>
    public static Recording Open(ReadOnlySpan<byte> bytes) => new Recording(bytes.ToArray());

    /// <summary>Its figures and its events.</summary>
    public RecordingLog ReadLog() {
      using var opened = new Opened(Data);
      var log = new Log();
      GCHandle context = GCHandle.Alloc(log);
      RawError error;
      Status status = retcon_recording_read_log(
          opened.Handle, Callback.Context(context), FigurePointer, EventPointer, &error);
      context.Free();
      RetconException.Check(status, &error);
      return new RecordingLog(log.Figures, log.Events);
    }

    /// <summary>Finds the first tick that both have and whose step gave different states.</summary>
    public Difference Compare(Recording other) {
      if (other == null) throw new ArgumentNullException(nameof(other));
      using var ours = new Opened(Data);
      using var theirs = new Opened(other.Data);
      var raw = new RawDifference { StructSize = (uint)sizeof(RawDifference) };
      RawError error;
      RetconException.Check(
          retcon_recording_compare(ours.Handle, theirs.Handle, &raw, &error), &error);
      return new Difference(&raw);
    }

    [MonoPInvokeCallback(typeof(RecordingReadLogFigure))]
    private static void OnFigure(void* context, RawFigure* figure) =>
        ((Log)Callback.Target(context)).Figures.Add(new Figure(figure));

    [MonoPInvokeCallback(typeof(RecordingReadLogEvent))]
    private static void OnEvent(void* context, RawEvent* happened) =>
        ((Log)Callback.Target(context)).Events.Add(new MatchEvent(happened));

    private sealed class Log {
      public List<Figure> Figures { get; } = new List<Figure>();
      public List<MatchEvent> Events { get; } = new List<MatchEvent>();
    }

    // The native reader, for the length of one call.
    private readonly ref struct Opened {
      private readonly GCHandle pin;

      public Opened(byte[] data) {
        pin = GCHandle.Alloc(data, GCHandleType.Pinned);
        RawError error;
        IntPtr made;
        Status status = retcon_recording_open(
            (void*)pin.AddrOfPinnedObject(), (nuint)data.Length, null, &made, &error);
        if (status != Status.Ok) pin.Free();
        RetconException.Check(status, &error);
        Handle = made;
      }

      public IntPtr Handle { get; }

      public void Dispose() {
        retcon_recording_close(Handle);
        pin.Free();
      }
    }
  }
}
