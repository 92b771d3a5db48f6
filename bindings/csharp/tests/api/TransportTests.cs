using System;
using System.Collections.Generic;
using System.Linq;
using static Retcon.Tests.Expect;

namespace Retcon.Tests {
  internal static class TransportTests {
    [Test]
    public static void EncryptedPeersAgreeOverLoopback() {
      var key = new Key(Key.Generate().ToArray());
      using Udp first = Udp.Open("127.0.0.1:0"), second = Udp.Open("127.0.0.1:0");
      first.UseSharedKey(key, 0);
      second.UseSharedKey(key, 1);
      first.AddPeer(1, $"127.0.0.1:{second.Port}");
      first.Impair(new Impairment { RttMs = 20, Loss = 0.05 });
      PlayToTheEnd(Mode.Peers, (first, 0), (second, 1));
      first.Flush();
      True(second.Address(0) != null && second.Address(5) == null &&
          first.Traffic().SentPackets > 0);
    }

    [Test]
    public static void AServerAdmitsTokensOverLoopback() {
      Key key = Key.Generate();
      using Udp server = Udp.Open("127.0.0.1:0");
      using Udp first = Udp.Open("127.0.0.1:0"), second = Udp.Open("127.0.0.1:0");
      server.AdmitTokens(key, room: 4);
      foreach ((Udp udp, int machine) in new[] { (first, 0), (second, 1) }) {
        var claims = new Claims {
          Room = 4,
          Machine = machine,
          User = 77,
          ExpiresUnixS = DateTimeOffset.UtcNow.ToUnixTimeSeconds() + 3600,
        };
        var token = new Token(Token.Issue(key, claims).ToArray());
        Equal(claims, token.Read());
        udp.UseToken(token);
        udp.AddPeer(Match.Server, $"127.0.0.1:{server.Port}");
      }
      PlayToTheEnd(Mode.Server, (server, Match.Server), (first, 0), (second, 1));
    }

    [Test]
    public static void BadAddressesAndSecretsAreRefused() {
      Refused(Status.InvalidArgument, "127.0.0.1", () => Udp.Open("127.0.0.1"));
      using Udp udp = Udp.Open("127.0.0.1:0");
      Refused(Status.TransportFailed, "", () => Udp.Open($"127.0.0.1:{udp.Port}"));
      Throws<ArgumentException>("32 bytes, not 3", () => _ = new Key(new byte[3]));
      Throws<ArgumentException>("173 bytes, not 0", () => _ = new Token(Array.Empty<byte>()));
      Throws<ArgumentException>("up to 32", () => _ = new Address(new byte[33]));
      Refused(Status.InvalidArgument, "token", () => default(Token).Read());
    }

    [Test]
    public static void AddressesAndSecretsAreComparedToTheirLastByte() {
      static void Compare<T>(int size, Func<byte[], T> make) where T : struct {
        var bytes = new byte[size];
        T first = make(bytes), same = make(bytes);
        bytes[size - 1] = 1;
        T other = make(bytes);
        True(first.Equals((object)same) && !first.Equals((object)other), $"{typeof(T)} differs");
        Equal(first.GetHashCode(), same.GetHashCode());
        True(first.GetHashCode() != other.GetHashCode());
      }

      Compare(32, bytes => new Address(bytes));
      Compare(32, bytes => new Key(bytes));
      Compare(173, bytes => new Token(bytes));
    }

    [Test]
    public static void AGamesOwnTransportCarriesAMatchAndItsExceptionsComeBack() {
      var queues = new[] { new Queue<byte[]>(), new Queue<byte[]>() };
      var flaky = new Pipe(queues, 0);
      using Driver first = new Driver(flaky), second = new Driver(new Pipe(queues, 1));
      first.AddPeer(1, new Address(stackalloc byte[] { 1 }));
      using Match a = Create(Mode.Peers, 0), b = Create(Mode.Peers, 1);
      long nowUs = 0;
      void Run(int frames) {
        for (int frame = 0; frame < frames; ++frame) {
          nowUs += 5000;
          foreach ((Driver driver, Match match) in new[] { (first, a), (second, b) }) {
            driver.Receive(match, nowUs);
            match.Update(nowUs);
            driver.Send(match);
          }
        }
      }

      Run(20);
      flaky.OnSend = () => FailureTests.Explode<int>();
      FailureTests.Exploded(() => Run(5));
      flaky.OnSend = a.Dispose;
      Throws<InvalidOperationException>("cannot dispose", () => Run(5));
      (flaky.OnSend, flaky.ExtraBytes) = (null, 5000);
      Throws<InvalidOperationException>("Pipe.Receive gave", () => Run(5));
      flaky.ExtraBytes = 0;
      Run(200);
      Equal((Phase.Finished, 59, a.Stats().ConfirmedHash),
          (b.Phase, b.Stats().ConfirmedTick, b.Stats().ConfirmedHash));
    }

    [Test]
    public static void DisposingOfADriverDoesNotHideAStepsException() {
      // The transport throws in the same update as the step, or as held packets leave at the end.
      foreach (bool atTheEnd in new[] { false, true }) {
        int faults = 0;
        void Fault() => throw new NotSupportedException($"fault {++faults} of the transport");

        var pipe = new Pipe(new[] { new Queue<byte[]>(), new Queue<byte[]>() }, 0);
        Game<Pad> game = Ducks.Game();
        game.Step = (_, _) => FailureTests.Explode<int>();
        using Match greeter = Create(Mode.Peers, 0);
        using Match broken = Ducks.Alone(game);
        FailureTests.Exploded(() => {
          using var driver = new Driver(pipe);
          driver.AddPeer(1, new Address(new byte[] { 1 }));
          driver.Impair(new Impairment { RttMs = 60_000 });
          driver.Update(greeter);
          broken.AllowTicks(0);
          while (broken.Phase == Phase.Connecting) driver.Update(broken);
          broken.AllowTicks(1);
          pipe.OnSend = Fault;
          if (!atTheEnd) pipe.OnReceive = Fault;
          driver.Update(broken);
        });
        Equal(1, faults);
      }
    }

    private static Match Create(Mode mode, int machine) {
      return Match.Create(Ducks.WithBots(), new Options {
        Mode = mode,
        Machine = machine,
        Ticks = 60,
        TickRate = 200,
        TimeoutMs = 60_000,
        AwaitedMachines = mode == Mode.Server ? Enumerable.Range(0, 2).ToArray() : null,
      });
    }

    private static void PlayToTheEnd(Mode mode, params (Udp Udp, int Machine)[] seats) {
      Match[] matches = seats.Select(seat => Create(mode, seat.Machine)).ToArray();
      while (matches.Any(match => match.Active)) {
        for (int i = 0; i < seats.Length; ++i) seats[i].Udp.Update(matches[i]);
        seats[0].Udp.Wait(matches[0]);
        seats[0].Udp.WaitUntil(Driver.NowUs + 500);
      }
      ulong hash = matches[0].Stats().ConfirmedHash;
      foreach (Match match in matches) {
        Equal((Phase.Finished, 59, hash),
            (match.Phase, match.Stats().ConfirmedTick, match.Stats().ConfirmedHash));
        match.Dispose();
      }
    }

    // An address is the index of a queue.
    private sealed class Pipe : ITransport {
      private readonly Queue<byte[]>[] queues;
      private readonly byte own;

      public Pipe(Queue<byte[]>[] queues, byte own) => (this.queues, this.own) = (queues, own);

      public Action? OnSend { get; set; }
      public Action? OnReceive { get; set; }
      public int ExtraBytes { get; set; }

      public void Send(Address to, ReadOnlySpan<byte> datagram) {
        OnSend?.Invoke();
        Span<byte> index = stackalloc byte[1];
        to.CopyTo(index);
        queues[index[0]].Enqueue(datagram.ToArray());
      }

      public bool Receive(Span<byte> buffer, out int size, out Address from) {
        OnReceive?.Invoke();
        (size, from) = (0, new Address(new[] { (byte)(1 - own) }));
        if (queues[own].Count == 0) return false;
        byte[] datagram = queues[own].Dequeue();
        datagram.CopyTo(buffer);
        size = datagram.Length + ExtraBytes;
        return true;
      }
    }
  }
}
