using System;
using System.Runtime.InteropServices;
using static Retcon.Native;

namespace Retcon {
  // Lets a native driver call an ITransport.
  internal sealed unsafe class TransportCallbacks {
    private static readonly IntPtr SendPointer = Callback.To<TransportSend>(OnSend);
    private static readonly IntPtr ReceivePointer = Callback.To<TransportReceive>(OnReceive);
    private static readonly IntPtr ClosePointer = Callback.To<TransportClose>(OnClose);

    private readonly ITransport transport;
    private readonly Fault fault;

    private TransportCallbacks(ITransport transport, Fault fault) =>
        (this.transport, this.fault) = (transport, fault);

    public static IntPtr CreateDriver(ITransport transport, bool sharesAddresses, Fault fault) {
      GCHandle context = GCHandle.Alloc(new TransportCallbacks(transport, fault));
      var raw = new RawTransport {
        StructSize = (uint)sizeof(RawTransport),
        Context = Callback.Context(context),
        Send = SendPointer,
        Receive = ReceivePointer,
        Close = ClosePointer,
        SharesAddresses = sharesAddresses,
      };
      RawError error;
      IntPtr driver;
      Status status = retcon_driver_create(&raw, &driver, &error);
      if (status != Status.Ok) context.Free();
      RetconException.Check(status, &error);
      return driver;
    }

    [MonoPInvokeCallback(typeof(TransportSend))]
    private static byte* OnSend(void* context, Address* to, void* data, nuint size) {
      var self = (TransportCallbacks)Callback.Target(context);
      try {
        if (!self.fault.IsHeld) self.transport.Send(*to, new ReadOnlySpan<byte>(data, (int)size));
      } catch (Exception exception) {
        self.fault.Hold(exception);
      }
      return null;
    }

    [MonoPInvokeCallback(typeof(TransportReceive))]
    private static IncomingKind OnReceive(void* context, RawIncoming* incoming) {
      var self = (TransportCallbacks)Callback.Target(context);
      try {
        if (!self.fault.IsHeld && self.Receive(incoming)) return IncomingKind.Datagram;
      } catch (Exception exception) {
        self.fault.Hold(exception);
      }
      return IncomingKind.Nothing;
    }

    [MonoPInvokeCallback(typeof(TransportClose))]
    private static void OnClose(void* context) => GCHandle.FromIntPtr((IntPtr)context).Free();

    private bool Receive(RawIncoming* incoming) {
      var buffer = new Span<byte>(incoming->Bytes, RETCON_MAX_DATAGRAM_BYTES + 1);
      if (!transport.Receive(buffer, out int size, out incoming->From)) return false;
      if (size < 0 || size > buffer.Length) {
        throw new InvalidOperationException(
            $"{transport.GetType().Name}.Receive gave {size} bytes, in room for {buffer.Length}");
      }
      incoming->Size = (nuint)size;
      return true;
    }
  }
}
