using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Retcon.Native;

namespace Retcon {
  /// <summary>
  /// One machine's part in a match. It belongs to one thread at a time, and only Dispose frees it.
  /// Where `player` is null, it is the first local one.
  /// </summary>
  public sealed unsafe partial class Match : IDisposable {
    /// <summary>The machine of a server or a relay. Those with players count from 0.</summary>
    public const int Server = RETCON_SERVER;
    public const int NoMachine = RETCON_NO_MACHINE;
    public const int NoPlayer = RETCON_NO_PLAYER;

    private byte[] datagramBuffer = new byte[RETCON_MAX_DATAGRAM_BYTES];
    private bool isDriven;

    private Match(MatchContext context, int machine, int[] localPlayers) =>
        (Context, Machine, LocalPlayers) = (context, machine, Array.AsReadOnly(localPlayers));

    private delegate Status Creator(
        MatchContext context, RawGame* game, IntPtr* match, RawError* error);

    /// <summary>This one; NoMachine in a playback.</summary>
    public int Machine { get; }
    /// <summary>Those on this machine.</summary>
    public IReadOnlyList<int> LocalPlayers { get; }
    /// <summary>When the next update has work to do, for a loop that sleeps.</summary>
    public long NextUpdateUs => retcon_match_next_update_us(Handle);

    internal MatchContext Context { get; }
    internal bool IsSimulated { get; set; }
    internal IntPtr Handle =>
        Context.IsDisposed ? throw new ObjectDisposedException(nameof(Match)) : Context.Handle;

    /// <summary>Reserves all the memory that the match will use, and calls Game.Setup.</summary>
    public static Match Create(Game game, Options options) {
      if (options == null) throw new ArgumentNullException(nameof(options));
      using var arena = new Arena();
      RawOptions raw = options.Describe(arena);
      return Create(game, &raw);
    }

    /// <summary>
    /// Sets what a local player holds. A momentary field is kept until one tick has sampled it.
    /// Without `player`, it does nothing on a machine that has none.
    /// </summary>
    public void SetInput<TInput>(TInput input, int? player = null) where TInput : unmanaged {
      if (typeof(TInput) != Context.Game.Input.Type) {
        throw new ArgumentException(
            $"this game's input is {Context.Game.Input.Type.Name}, not {typeof(TInput).Name}",
            nameof(input));
      }
      if (player == null && LocalPlayers.Count == 0 && !Context.IsDisposed) return;
      RawError error;
      var size = (nuint)sizeof(TInput);
      Check(retcon_match_set_input(Handle, Local(player), &input, size, &error), &error);
    }

    /// <summary>Sets a local player's delay in ticks, or Options.Automatic.</summary>
    public void SetInputDelay(int player, int ticks) {
      RawError error;
      Check(retcon_match_set_input_delay(Handle, player, ticks, &error), &error);
    }

    /// <summary>Makes ticks due. From now on the game does that, and not the clock.</summary>
    public void AllowTicks(int ticks) {
      RawError error;
      Check(retcon_match_allow_ticks(Handle, ticks, &error), &error);
    }

    /// <summary>Hands over one datagram. `from` is NoMachine for an unknown address.</summary>
    public Arrival Receive(int from, ReadOnlySpan<byte> datagram, long nowUs) {
      using Drive drive = BeginDrive(endsFrame: false);
      fixed (byte* data = &MemoryMarshal.GetReference(datagram)) {
        return Checked(retcon_match_receive(Handle, from, data, (nuint)datagram.Length, nowUs));
      }
    }

    /// <summary>
    /// Rolls back if need be, and runs the ticks that are due. Call it every frame.
    /// </summary>
    public void Update(long nowUs) {
      using Drive drive = BeginDrive(endsFrame: true);
      RawError error;
      Check(retcon_match_update(Handle, nowUs, &error), &error);
    }

    /// <summary>Takes a datagram to send. The next call writes over its bytes.</summary>
    public bool NextDatagram(out Datagram datagram) {
      using Drive drive = BeginDrive(endsFrame: false);
      RawDatagram* raw = retcon_match_next_datagram(Handle);
      datagram = raw != null
          ? new Datagram(raw->To, Copies.Into(ref datagramBuffer, raw->Data, raw->Size))
          : default;
      return Checked(raw != null);
    }

    /// <summary>Mends a desync with that machine's state. It needs Options.StateTransfer.</summary>
    public void TakeState(int from) {
      RawError error;
      Check(retcon_match_take_state(Handle, from, &error), &error);
    }

    /// <summary>
    /// Leaves in good order. Keep updating while Active, so that the others hear.
    /// </summary>
    public void Leave() => retcon_match_leave(Handle);

    /// <summary>Frees the match. Any other call then throws.</summary>
    public void Dispose() {
      if (Context.IsDisposed) return;
      CheckFree("dispose of");
      Context.Dispose();
    }

    internal static Match Create(Game game, RawOptions* options) {
      MatchContext context =
          Make(game, (_, raw, made, error) => retcon_match_create(raw, options, made, error));
      var local = new List<int>();
      for (int player = 0; player < options->Players; ++player) {
        int machine = options->PlayerMachines != null ? options->PlayerMachines[player] : player;
        if (machine == options->Machine) local.Add(player);
      }
      return new Match(context, options->Machine, local.ToArray());
    }

    internal Drive BeginDrive(bool endsFrame) {
      if (Context.IsDisposed) throw new ObjectDisposedException(nameof(Match));
      CheckFree("update");
      return new Drive(this, endsFrame);
    }

    // A callback's exception comes first, as it is the cause of whatever else went wrong.
    internal void Check(Status status, RawError* error) {
      Context.Fault.Rethrow();
      RetconException.Check(status, error);
    }

    private static MatchContext Make(Game game, Creator create) {
      if (game == null) throw new ArgumentNullException(nameof(game));
      var context = new MatchContext(game);
      try {
        if (game.HasOwnState && game.OpenMatches.Value > 1) {
          throw RetconException.InvalidGame(
              "another match is using this game's regions or saves: each needs a game of its own");
        }
        using var arena = new Arena();
        RawGame raw = Descriptors.Of(context, arena);
        RawError error;
        IntPtr made;
        Status status = create(context, &raw, &made, &error);
        context.Handle = made;
        context.Fault.Rethrow();
        RetconException.Check(status, &error);
        return context;
      } catch {
        context.Dispose();
        throw;
      }
    }

    private int Local(int? player) => player ?? (LocalPlayers.Count > 0
        ? LocalPlayers[0]
        : throw new RetconException(Status.InvalidArgument, "this machine has no players"));

    private T Checked<T>(T result) {
      Context.Fault.Rethrow();
      return result;
    }

    private void CheckFree(string verb) {
      if (Context.IsInCallback || isDriven) {
        throw new InvalidOperationException($"a callback cannot {verb} its own match");
      }
      if (IsSimulated) {
        throw new InvalidOperationException($"only its simulator can {verb} this match");
      }
    }

    // Marks a native call that must not be entered again, or have its match freed under it.
    internal readonly ref struct Drive {
      private readonly Match match;
      private readonly bool endsFrame;

      public Drive(Match match, bool endsFrame) {
        this.match = match;
        this.endsFrame = endsFrame;
        Mark(true);
      }

      public void Dispose() => Mark(false);

      private void Mark(bool isDriven) {
        match.isDriven = isDriven;
        if (endsFrame) match.Context.EndFrame();
      }
    }
  }
}
