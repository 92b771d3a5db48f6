using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Retcon.Testkit {
  // A game under test: makes and keeps the matches that the simulator or a check asks for.
  internal sealed unsafe class Subject : IDisposable {
    private static readonly IntPtr CreatePointer = Callback.To<SubjectCreate>(OnCreate);
    private static readonly IntPtr PlayPointer = Callback.To<SubjectPlay>(OnPlay);
    private static readonly IntPtr ReleasePointer = Callback.To<SubjectRelease>(OnRelease);
    private static readonly IntPtr BeforePointer = Callback.To<SubjectBeforeUpdate>(OnBeforeUpdate);
    private static readonly IntPtr AfterPointer = Callback.To<SubjectAfterUpdate>(OnAfterUpdate);

    private readonly Func<int, Game> makeGame;
    private readonly Dictionary<long, Match> matches = new Dictionary<long, Match>();
    private readonly Fault fault = new Fault();
    private GCHandle self;

    public Subject(Func<int, Game> makeGame) {
      this.makeGame = makeGame ?? throw new ArgumentNullException(nameof(makeGame));
      self = GCHandle.Alloc(this);
    }

    public Action<int, Match>? BeforeUpdate { get; set; }
    public Action<int, Match>? AfterUpdate { get; set; }

    public bool IsInCallback {
      get {
        foreach (KeyValuePair<long, Match> entry in matches) {
          if (entry.Value.Context.IsInCallback) return true;
        }
        return false;
      }
    }

    public Match this[IntPtr handle] => matches[(long)handle];

    // For a game that all its matches can share.
    public static Func<int, Game> Sharing(Game game) {
      if (game == null) throw new ArgumentNullException(nameof(game));
      if (game.HasOwnState) {
        throw RetconException.InvalidGame(
            "each match needs its own regions and saves: pass a function that makes the game");
      }
      Game snapshot = game.Snapshot();
      return _ => snapshot;
    }

    public RawSubject Describe() => new RawSubject {
      StructSize = (uint)sizeof(RawSubject),
      Context = Callback.Context(self),
      Create = CreatePointer,
      Play = PlayPointer,
      Release = ReleasePointer,
      BeforeUpdate = BeforePointer,
      AfterUpdate = AfterPointer,
    };

    // Throws what any callback of the subject or of its matches did.
    public void Rethrow() {
      fault.Rethrow();
      foreach (KeyValuePair<long, Match> entry in matches) entry.Value.Context.Fault.Rethrow();
    }

    public void Dispose() {
      if (self.IsAllocated) self.Free();
    }

    private static Subject Of(void* context) => (Subject)Callback.Target(context);

    [MonoPInvokeCallback(typeof(SubjectCreate))]
    private static Status OnCreate(
        void* context, RawOptions* options, IntPtr* match, RawError* error) =>
        Of(context).Make(options->Machine, game => Match.Create(game, options), match);

    [MonoPInvokeCallback(typeof(SubjectPlay))]
    private static Status OnPlay(
        void* context, void* data, nuint size, RawPlaybackOptions* options, IntPtr* match,
        RawError* error) {
      RawPlaybackOptions whole = options != null ? *options : new PlaybackOptions().Describe();
      return Of(context).Make(
          Match.NoMachine,
          game => Match.Play(game, Copies.ToArray((byte*)data, size), whole, null),
          match);
    }

    [MonoPInvokeCallback(typeof(SubjectRelease))]
    private static void OnRelease(void* context, IntPtr handle) {
      Subject subject = Of(context);
      Match match = subject[handle];
      subject.Run(match, null);
      subject.matches.Remove((long)handle);
      match.Context.Dispose();
    }

    [MonoPInvokeCallback(typeof(SubjectBeforeUpdate))]
    private static byte OnBeforeUpdate(void* context, IntPtr handle) {
      Subject subject = Of(context);
      byte goesOn = subject.Run(subject[handle], subject.BeforeUpdate);
      subject[handle].Context.EndFrame();
      return goesOn;
    }

    [MonoPInvokeCallback(typeof(SubjectAfterUpdate))]
    private static byte OnAfterUpdate(void* context, IntPtr handle) {
      Subject subject = Of(context);
      subject[handle].Context.EndFrame();
      return subject.Run(subject[handle], subject.AfterUpdate);
    }

    private Status Make(int machine, Func<Game, Match> make, IntPtr* handle) {
      *handle = IntPtr.Zero;
      try {
        if (fault.IsHeld) return Status.Stopped;
        Match match = make(makeGame(machine));
        match.IsSimulated = true;
        matches.Add((long)match.Handle, match);
        *handle = match.Handle;
        return Status.Ok;
      } catch (Exception exception) {
        fault.Hold(exception);
        return Status.Stopped;
      }
    }

    // Returns whether the run goes on.
    private byte Run(Match match, Action<int, Match>? hook) {
      try {
        match.Context.Fault.Rethrow();
        if (!fault.IsHeld) hook?.Invoke(match.Machine, match);
      } catch (Exception exception) {
        fault.Hold(exception);
      }
      return fault.IsHeld ? (byte)0 : (byte)1;
    }
  }
}
