// Written against release 1.0. Never edit it: every later release must compile and run it as it is.
// The Python and TypeScript programs beside it have the same game, and so the same hash.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Retcon;
using Retcon.Testkit;

internal struct Pad {
  [Field(Low = -1, High = 1)] public sbyte Walk;
}

[Entity(Capacity = 4, Preset = Preset.Shooter, HitRadius = 0.5)]
internal struct Walker {
  [Field(Position = true, Precision = 0.125)] public Vec3 Position;
  [Field(Authoritative = true, Low = 0, High = 100)] public int Hp;
}

[Entity(Capacity = 4)]
internal struct Badge {
  [Field] public int Number;
}

[Effect(Policy = Policy.Cancellable)]
internal struct Chime {
  [Field] public int Tick;
}

[Request("heal", CooldownMs = 5000)]
internal struct Healing {
  [Field(Low = 1, High = 10)] public int Points;
}

internal sealed class Wire : ITransport {
  public static readonly Address Other = new Address(new byte[] { 1 });
  private readonly Queue<byte[]> inbox, outbox;

  public Wire(Queue<byte[]> inbox, Queue<byte[]> outbox) =>
      (this.inbox, this.outbox) = (inbox, outbox);

  public void Send(Address to, ReadOnlySpan<byte> datagram) => outbox.Enqueue(datagram.ToArray());

  public bool Receive(Span<byte> buffer, out int size, out Address from) {
    (size, from) = (inbox.Count > 0 ? inbox.Peek().Length : 0, Other);
    if (size > 0) inbox.Dequeue().CopyTo(buffer);
    return size > 0;
  }
}

internal static class Program {
  private const ulong HashAfter120Ticks = 0xCC6E301CCE3C0B2A;
  private static readonly Impairment Link =
      new Impairment { RttMs = 100, JitterMs = 10, Loss = 0.02 };

  private static void Main() {
    PeersAgreePlayEachEffectOnceAndRecord();
    TheRestPlayOnWhenOneDies();
    AGameCarriesTheDatagrams();
    AClientPredictsItsOwnAndHitsWhatItSees();
    HitTestsSeeTheMapThePresentAndThePast();
    RequestsAreAnsweredAndMessagesArrive();
    ACheckFindsWhatIsNotSaved();
    Transports();
    ErrorsAndHelpers();
    Console.WriteLine("All is as in 1.0.");
  }

  private static Pad Whim(int player, long tick) =>
      new Pad { Walk = (sbyte)((tick / 7 + player) % 3 - 1) };

  private static Game<Pad> NewGame() {
    var ground = new Scenery(Shape.Box(new Vec3(0, -6, 0), new Vec3(999, 1, 999), part: 9));
    var game = new Game<Pad>("range", version: 1) { Map = ground.Cast, Sample = Whim, Step = Step };
    game.Entity<Walker>();
    game.Entity<Badge>();
    game.Effect<Chime>();
    game.Request<Healing>();
    game.Setup = (world, players) => {
      for (int player = 0; player < players; ++player) {
        world.Spawn(new Walker { Position = new Vec3(0, 0, 5 * player), Hp = 50 }, player);
      }
    };
    game.Shot = (world, shot) => {
      Entity<Walker> target = world.Victim<Walker>(world.SeenBy(shot.Player).Shoot(shot.Query));
      if (target.Exists) target.Value.Hp -= 20;
    };
    return game;
  }

  private static void Step(World world, Step<Pad> step) {
    step.Seat(world, player => new Badge { Number = 10 + player });
    step.Vacate<Walker>(world);
    foreach (Entity<Walker> walker in world.Each<Walker>()) {
      walker.Value.Position.X += step.Input(walker.Controller).Walk * 0.125;
    }
    if (step.Tick % 40 == 10) world.Emit(new Chime { Tick = (int)step.Tick }, player: 0);
    foreach (Request<Healing> heal in world.Requests<Healing>()) {
      if (heal.Value.Points == 7) {
        heal.Reject(3);
      } else {
        world.ControlledBy<Walker>(heal.Player).Value.Hp += heal.Value.Points;
        heal.Accept();
      }
    }
  }

  private static void PeersAgreePlayEachEffectOnceAndRecord() {
    var options = new Options { Ticks = 120, InputDelayTicks = 1, RecordNotes = "a map" };
    var scenario = new Scenario { Options = options, Seed = 3, Link = Link, Record = true };
    var confirmed = new List<int>();
    using var simulator = new Simulator(scenario, NewGame());
    simulator.AfterUpdate = (machine, match) => {
      while (match.NextEffect(out Effect effect)) {
        if (machine != 1 || effect.Action != EffectAction.Confirm) continue;
        if (effect.Is(out Chime chime) && effect.Cause.Player == 0) confirmed.Add(chime.Tick);
      }
    };
    Report report = simulator.Run();
    Expect(report.Ok && report.Machines[1].Ending == Ending.Finished);
    Expect(report.Machines[0].Stats.Rollbacks > 0);
    Expect(confirmed.SequenceEqual(new[] { 10, 50, 90 }));

    Recording recording = simulator.Recording(0);
    Expect(recording.Info.Game == "range" && recording.Info.Notes == "a map");
    Expect(recording.Compare(simulator.Recording(1)).Kind == DifferenceKind.Nowhere);
    Expect(recording.ReadLog().Events[0].Kind == EventKind.Started);
    using Match playback = Match.Play(NewGame(), recording, new PlaybackOptions());
    playback.SetSpeed(0);
    playback.Seek(60);
    playback.Update(nowUs: 0);
    playback.SeekBy(-10);
    playback.Update(1);
    Expect(playback.Stats().Tick == 50);
    playback.SetSpeed(double.PositiveInfinity);
    for (long nowUs = 2; nowUs < 12; ++nowUs) playback.Update(nowUs);
    Expect(playback.Phase == Phase.Finished);
    Expect(playback.Stats().ConfirmedHash == report.Machines[0].Stats.ConfirmedHash);
  }

  private static void TheRestPlayOnWhenOneDies() {
    var scenario = new Scenario {
      Options = new Options { Players = 3, Ticks = 150, TimeoutMs = 500 },
      Link = Link,
      Incidents = { new Incident { Kind = IncidentKind.Kill, Machine = 2, AtMs = 1500 } },
    };
    using var simulator = new Simulator(scenario, machine => NewGame());
    Expect(simulator.Run().Machines[2].Ending == Ending.Killed);
    LoggedEvent left = simulator.Events(0).Single(each => each.Event.Kind == EventKind.Left);
    Expect(left.Event.Player == 2 && left.AtMs > 1500);
    double walked = Enumerable.Range(0, 150).Sum(tick => Whim(1, tick).Walk) * 0.125;
    View state = simulator.Match(0).State();
    Expect(state.ControlledBy<Walker>(1).Value.Position.X == walked);
    Expect(state.ControlledBy<Badge>(1).Value.Number == 11 && !state.ControlledBy<Badge>(2).Exists);
    Expect(state.ControlledBy<Walker>(Match.NoPlayer).Value.Position.Z == 10);
  }

  private static Match Peer(int machine) =>
      Match.Create(NewGame(), new Options { Machine = machine, Ticks = 120 });

  private static void AGameCarriesTheDatagrams() {
    Match[] matches = { Peer(0), Peer(1) };
    for (long nowUs = 0; nowUs < 5_000_000; nowUs += 10_000) {
      foreach (Match match in matches) {
        match.Update(nowUs);
        while (match.NextDatagram(out Datagram datagram)) {
          matches[datagram.To].Receive(match.Machine, datagram.Data.Span, nowUs);
        }
      }
    }
    foreach (Match match in matches) {
      Expect(match.Phase == Phase.Finished && !match.Active);
      Expect(match.Stats().ConfirmedHash == HashAfter120Ticks);
      match.Dispose();
    }
  }

  private static Simulator Serve() {
    Game<Pad> game = NewGame();
    game.Sample = null;
    var scenario = new Scenario { Options = new Options { Mode = Mode.Server }, Link = Link };
    var simulator = new Simulator(scenario, game);
    simulator.BeforeUpdate = (machine, match) => match.SetInput(new Pad { Walk = 1 });
    simulator.RunUntil(3000);
    return simulator;
  }

  private static void AClientPredictsItsOwnAndHitsWhatItSees() {
    using Simulator simulator = Serve();
    Match client = simulator.Match(0), server = simulator.Match(Match.Server);
    Expect(client.LocalPlayers.Single() == 0 && server.LocalPlayers.Count == 0);
    View view = client.View(), truth = server.State();
    ReadOnlyEntity<Walker> own = view.ControlledBy<Walker>(0), other = view.ControlledBy<Walker>(1);
    Expect(own.Value.Position.X > truth.Find<Walker>(own.Id).Value.Position.X);
    Expect(other.Value.Position.X < truth.Find<Walker>(other.Id).Value.Position.X - 0.5);
    Expect(client.Appearance(own.Id)?.Source == Source.Simulated);
    Expect(client.Rules<Walker>()?.Prediction == Predict.Own);

    client.Shoot(Query.Ray(other.Value.Position + new Vec3(0, 3, 0), new Vec3(0, -6, 0), tag: 8));
    simulator.RunUntil(4000);
    Expect(client.NextReceipt(out Receipt receipt) && receipt.Hit && !receipt.Replaced);
    Expect(receipt.Entity == other.Id && receipt.Tag == 8 && receipt.RewoundMs > 50);
    Expect(server.State().Find<Walker>(other.Id).Value.Hp == 30);
  }

  private static void HitTestsSeeTheMapThePresentAndThePast() {
    using Simulator simulator = Serve();
    Match server = simulator.Match(Match.Server);
    View state = server.State();
    ReadOnlyEntity<Walker> walker = state.ControlledBy<Walker>(1);
    Span<Receipt> found = stackalloc Receipt[4];
    Expect(state.Now().Overlap(Shape.Sphere(walker.Value.Position, 1), found) == 1);
    Expect(found[0].Entity == walker.Id);
    Moment before = state.At(new ViewTime { Tick = server.Stats().Tick - 8 });
    Expect(before.Recall<Walker>(walker.Id, out Refusal why)?.Position.X < walker.Value.Position.X);
    Expect(why == Refusal.None);
    var stone = new Projectile { Position = new Vec3(0, 0, -9), Gravity = new Vec3(0, -10, 0) };
    Forecast arc = state.Now().Forecast(stone, new Vec3[300]);
    Expect(arc.End.Verdict == Verdict.Blocked && arc.End.Contact.Part == 9);
    state.Now().Fly(ref stone);
    Expect(stone.Position == arc.Points[0]);
  }

  private static void RequestsAreAnsweredAndMessagesArrive() {
    using Simulator simulator = Serve();
    Match client = simulator.Match(0), server = simulator.Match(Match.Server);
    Expect(client.Readiness<Healing>().Ready);
    RequestId[] ids = new[] { 7, 4, 5 }
        .Select(points => client.Request(new Healing { Points = points })).ToArray();
    Expect(client.TrySend(Match.Server, new byte[] { 1, 2 }, Delivery.Reliable));
    simulator.RunUntil(4500);
    var answers = new List<(RequestId, bool, int)>();
    while (client.NextAnswer(out Answer each)) answers.Add((each.Id, each.Accepted, each.Reason));
    Expect(answers.SequenceEqual(
        new[] { (ids[0], false, 3), (ids[1], true, 0), (ids[2], false, Reason.CoolingDown) }));
    Expect(client.State().ControlledBy<Walker>(0).Value.Hp == 54);
    Expect(server.NextMessage(out Message message) && message.From == 0);
    Expect(message.Data.ToArray().SequenceEqual(new byte[] { 1, 2 }));
    Expect(client.LinkStats(Match.Server)?.RttUs > 80_000);
    Expect(Thrown<RetconException>(() => client.Kick(1)).Status == Status.NotAllowed);
    server.Kick(0);
    simulator.RunUntil(14_000);
    Expect(client.Phase == Phase.Dropped);
  }

  private static void ACheckFindsWhatIsNotSaved() {
    static Game Counting(Action<Game, byte[]> save) {
      var counts = new byte[8];
      Game<Pad> game = NewGame();
      save(game, counts);
      game.Step = (world, step) => world.First<Walker>().Value.Hp = ++counts[0] % 100;
      return game;
    }

    static void AsRegion(Game game, byte[] counts) => game.Region("counts", counts);
    static void AsOpaque(Game game, byte[] counts) => game.Opaque(
        8, bytes => counts.AsSpan().TryCopyTo(bytes) ? 8 : 0, bytes => bytes.CopyTo(counts));

    var options = new Options { Ticks = 20 };
    Expect(Check.Run(machine => Counting(AsRegion), options).Ok);
    Expect(Check.Run(machine => Counting(AsOpaque), options, new CheckOptions()).Ok);
    Expect(Check.Run(machine => Counting((_, _) => { }), options).Difference?.Field == "hp");
  }

  private static void Transports() {
    using (Udp first = Udp.Open("127.0.0.1:0"), second = Udp.Open("127.0.0.1:0")) {
      first.AddPeer(1, $"127.0.0.1:{second.Port}");
      Play(first, second);
    }
    Queue<byte[]> there = new Queue<byte[]>(), back = new Queue<byte[]>();
    using (Driver first = new Driver(new Wire(back, there)),
           second = new Driver(new Wire(there, back))) {
      first.AddPeer(1, Wire.Other);
      Play(first, second);
    }
    var claims = new Claims { Room = 2, Machine = 1, User = 77, ExpiresUnixS = 4_000_000_000 };
    Expect(new Token(Token.Issue(Key.Generate(), claims).ToArray()).Read().User == 77);
  }

  private static void Play(params Driver[] drivers) {
    Key key = Key.Generate();
    Match[] matches = { Peer(0), Peer(1) };
    foreach (Match match in matches) drivers[match.Machine].UseSharedKey(key, match.Machine);
    for (long nowUs = 0; nowUs < 6_000_000; nowUs += 10_000) {
      foreach (Match match in matches) {
        drivers[match.Machine].Receive(match, nowUs);
        match.Update(nowUs);
        drivers[match.Machine].Send(match);
      }
    }
    foreach (Match match in matches) {
      Expect(match.Stats().ConfirmedHash == HashAfter120Ticks);
      Expect(drivers[match.Machine].Traffic().ReceivedPackets > 0);
      match.Dispose();
    }
  }

  private static void ErrorsAndHelpers() {
    var nobody = new Options { Players = 0 };
    Expect(Thrown<RetconException>(() => Match.Create(NewGame(), nobody)).Status ==
        Status.InvalidOptions);
    Expect(Thrown<RetconException>(() => Recording.Open(new byte[20])).Status ==
        Status.BadRecording);
    Game<Pad> game = NewGame();
    game.Step = (world, step) => throw new FormatException("the game's own");
    using var simulator = new Simulator(new Scenario(), game);
    Expect(Thrown<FormatException>(() => simulator.Run()).Message == "the game's own");
    Expect(new PortableRandom(0).Next() == 0xE220A8397B1DCDAF);
    Expect(Math.Abs(Portable.Atan2(Portable.Sin(1), Portable.Cos(1)) - 1) < 1e-9);
  }

  private static void Expect(bool holds, [CallerLineNumber] int line = 0) {
    if (!holds) throw new InvalidOperationException($"what line {line} expects is not so");
  }

  private static T Thrown<T>(Action call) where T : Exception {
    try {
      call();
    } catch (T exception) {
      return exception;
    }
    throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
  }
}
