using System;
using static Retcon.Native;

namespace Retcon {
  /// <summary>
  /// Joins a transport to one match after another: it keeps the addresses, and can encrypt. Only
  /// Dispose frees it.
  /// </summary>
  public unsafe class Driver : IDisposable {
    private readonly Fault fault = new Fault();
    private IntPtr handle;
    private bool isBusy;

    /// <param name="sharesAddresses">An address means the same on every machine.</param>
    public Driver(ITransport transport, bool sharesAddresses = false) {
      if (transport == null) throw new ArgumentNullException(nameof(transport));
      handle = TransportCallbacks.CreateDriver(transport, sharesAddresses, fault);
    }

    private protected Driver(IntPtr handle) => this.handle = handle;

    /// <summary>The steady clock that Update and the waits go by.</summary>
    public static long NowUs => retcon_driver_now_us();

    private protected IntPtr Handle =>
        handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(GetType().Name);

    // For the calls that change it, which cannot be nested.
    private protected IntPtr IdleHandle => isBusy
        ? throw new InvalidOperationException("a callback cannot use the driver that called it")
        : Handle;

    /// <summary>Of two machines, only one needs the other's address.</summary>
    public void AddPeer(int machine, Address address) {
      RawError error;
      RetconException.Check(retcon_driver_add_peer(IdleHandle, machine, &address, &error), &error);
    }

    /// <summary>Null if that machine's is neither given nor learnt.</summary>
    public Address? Address(int machine) {
      Address address;
      return retcon_driver_address(Handle, machine, &address) ? address : (Address?)null;
    }

    /// <summary>Encrypts among machines that trust each other. `machine` is this one.</summary>
    public void UseSharedKey(Key key, int machine) {
      RawError error;
      RetconException.Check(
          retcon_driver_use_shared_key(IdleHandle, &key, machine, &error), &error);
    }

    /// <summary>For a server or relay: admits the tokens of that key and room.</summary>
    public void AdmitTokens(Key key, ulong room = 0) {
      RawError error;
      RetconException.Check(retcon_driver_admit_tokens(IdleHandle, &key, room, &error), &error);
    }

    /// <summary>For a client of one that admits tokens.</summary>
    public void UseToken(Token token) {
      RawError error;
      RetconException.Check(retcon_driver_use_token(IdleHandle, &token, &error), &error);
    }

    /// <summary>Loses, doubles and delays all that is sent from now on. All zero ends it.</summary>
    public void Impair(Impairment impairment, ulong seed = 1) {
      using var use = new Use(this);
      RawError error;
      Status status = retcon_driver_impair(handle, &impairment, seed, &error);
      fault.Rethrow();
      RetconException.Check(status, &error);
    }

    /// <summary>Receives, updates the match and sends, without blocking.</summary>
    public void Update(Match match) {
      using var use = new Use(this);
      using Match.Drive drive = Drive(match, endsFrame: true);
      RawError error;
      match.Check(retcon_driver_update(handle, match.Handle, &error), &error);
      fault.Rethrow();
    }

    /// <summary>The first part of Update, for a game that has its own clock.</summary>
    public void Receive(Match match, long nowUs) {
      using var use = new Use(this);
      using Match.Drive drive = Drive(match);
      retcon_driver_receive(handle, match.Handle, nowUs);
      Rethrow(match);
    }

    /// <summary>The last part of Update.</summary>
    public void Send(Match match) {
      using var use = new Use(this);
      using Match.Drive drive = Drive(match);
      retcon_driver_send(handle, match.Handle);
      Rethrow(match);
    }

    /// <summary>Sleeps until the match has work to do, or a UDP datagram arrives.</summary>
    public void Wait(Match match) {
      using var use = new Use(this);
      using Match.Drive drive = Drive(match);
      retcon_driver_wait(handle, match.Handle);
      Rethrow(match);
    }

    /// <summary>Sleeps until that time on NowUs's clock, whatever arrives.</summary>
    public void WaitUntil(long deadlineUs) {
      using var use = new Use(this);
      retcon_driver_wait_until(handle, deadlineUs);
      fault.Rethrow();
    }

    /// <summary>Sleeps until every packet that Impair holds has left on time.</summary>
    public void Flush() {
      using var use = new Use(this);
      retcon_driver_flush(handle);
      fault.Rethrow();
    }

    /// <summary>What the transport has carried.</summary>
    public Traffic Traffic() {
      var traffic = new Traffic { StructSize = (uint)sizeof(Traffic) };
      retcon_driver_traffic(Handle, &traffic);
      return traffic;
    }

    /// <summary>
    /// Sends any held packets at once. It neither disposes of an ITransport nor passes on its
    /// exception, which would hide one that is leaving a `using`: call Flush first to hear of that.
    /// </summary>
    public void Dispose() {
      if (handle == IntPtr.Zero) return;
      IntPtr closing = IdleHandle;
      handle = IntPtr.Zero;
      retcon_driver_destroy(closing);
      GC.SuppressFinalize(this);
    }

    private static Match.Drive Drive(Match match, bool endsFrame = false) =>
        (match ?? throw new ArgumentNullException(nameof(match))).BeginDrive(endsFrame);

    private void Rethrow(Match match) {
      match.Context.Fault.Rethrow();
      fault.Rethrow();
    }

    // Marks a native call that may call back.
    private readonly ref struct Use {
      private readonly Driver driver;

      public Use(Driver driver) {
        _ = driver.IdleHandle;
        this.driver = driver;
        driver.isBusy = true;
      }

      public void Dispose() => driver.isBusy = false;
    }
  }
}
