using System;
using System.Linq;
using System.Runtime.InteropServices;
using Retcon.Testkit;
using static Retcon.Tests.Expect;

// Several of these structs are declared only to be refused.
#pragma warning disable CS0649

namespace Retcon.Tests {
  internal static unsafe class DeclarationTests {
    [Test]
    public static void EachKindOfFieldReachesAClientAndNoOtherMemberDoes() {
      var game = new Game<Pad>();
      game.Entity<Mixed>();
      game.Step = (world, step) => {
        if (step.Tick > 0) return;
        ref Mixed mixed = ref world.Spawn(new Mixed {
          First = true,
          Hidden = 9,
          Second = true,
          Stance = Stance.Prone,
          Size = new Size { Width = 1.5f, Height = -2 },
          MaxHP = long.MinValue,
          Letter = 'é',
          Dice = new PortableRandom(5),
          Level = 3,
        }).Value;
        mixed.Self = world.First<Mixed>().Id;
        (mixed.Name[0], mixed.Scores[2]) = ((byte)'a', -7);
      };
      using var simulator = new Simulator(Ducks.Lossy(Mode.Server, 60), game);
      Ok(simulator.Run());
      ReadOnlyEntity<Mixed> entity = simulator.Match(0).State().First<Mixed>();
      Mixed got = entity.Value;
      Equal((true, true, Stance.Prone, 1.5f, -2f),
          (got.First, got.Second, got.Stance, got.Size.Width, got.Size.Height));
      Equal((long.MinValue, 'é', entity.Id, 3), (got.MaxHP, got.Letter, got.Self, got.Level));
      Equal((97, -7, 0), ((int)got.Name[0], (int)got.Scores[2], (int)got.Hidden));
      Equal(new PortableRandom(5).Next(), got.Dice.Next());
      var fields = simulator.Match(0).FieldStats().Where(field => field.EntityType == "mixed");
      Equal("first second stance size max_hp letter self label scores dice level",
          string.Join(" ", fields.Select(field => field.Field)).Trim());
    }

    [Test]
    public static void RulesReachTheMatch() {
      var game = new Game<Pad> { Step = (_, _) => { } };
      game.Entity<Ruled>();
      using Match match = Match.Create(game, new Options { Mode = Mode.Server, TickRate = 30 });
      Rules rules = match.Rules<Ruled>()!.Value;
      Equal((Preset.Shooter, Predict.Own, 8, 64),
          (rules.Preset, rules.Prediction, rules.PredictionTicks, rules.HistoryTicks));
      Equal((0.02, 3.0, DisplayMode.Extrapolate),
          (rules.Tolerance, rules.SnapThreshold, rules.Display));
      Equal((120, 200, 900),
          (rules.InterpolationDelayMs, rules.ExtrapolationWindowMs, rules.CompensationWindowMs));
      Equal((true, 50.0, 2.0, 0, 90), (rules.PredictedSpawns, rules.VisibleWithin, rules.Priority,
          rules.ExtrapolationOrder, rules.FadeMs));
      Equal((1.5, true, 0.5, 400),
          (rules.HitRadius, rules.Obstacle, rules.ClaimTolerance, rules.MaxRewindMs));
    }

    [Test]
    public static void ARangeClampsAndReportsAndAPrecisionRounds() {
      var game = new Game<Pad> {
        Setup = (world, _) => world.Spawn(new Gauge()),
        Step = (world, _) => world.First<Gauge>().Value = new Gauge { Fuel = 500, Depth = 1.3 },
      };
      game.Entity<Gauge>();
      using Match match = Ducks.Alone(game);
      Ducks.Run(match, 3);
      Gauge gauge = match.State().First<Gauge>().Value;
      Equal((100, 1.25), (gauge.Fuel, gauge.Depth));
      MatchEvent report = default;
      while (match.NextEvent(out MatchEvent next)) {
        if (next.Kind == EventKind.OutOfRange) report = next;
      }
      match.Dispose();
      Equal(("gauge", "fuel", 500.0), (report.EntityType, report.Field, report.Amount));
      Contains("fuel", report.Message);
    }

    [Test]
    public static void ABadStructIsRefusedByName() {
      static void Refuses(string part, Action<Game> declare) =>
          Refused(Status.InvalidGame, part, () => declare(Ducks.Game()));

      Refuses("field Uneven.Pair is a Pair", game => game.Entity<Uneven>());
      Refuses("field Pointing.Place is a IntPtr", game => game.Entity<Pointing>());
      Refuses(
          "field Gappy.Pair is a Spaced, whose members have gaps", game => game.Entity<Gappy>());
      Refuses("field Shared.Count is static", game => game.Entity<Shared>());
      Refuses("Shuffled must be a struct whose layout", game => game.Entity<Shuffled>());
      Refuses("Pad has no [Entity] attribute", game => game.Entity<Pad>());
      Refuses("Duck has no [Effect] attribute", game => game.Effect<Duck>());
      Refuses("Request<Beg> is declared twice", game => game.Request<Beg>());
      Refuses(
          "call Game.Entity<Gauge>() first", game => game.Shapes((in Gauge _, Shapes _) => { }));
    }

    [Test]
    public static void ABadGameOrOptionIsRefusedByName() {
      Game<Pad> game = Ducks.Game();
      game.Entity<Backwards>();
      Refused(Status.InvalidGame, "hit_points", () => Ducks.Alone(game));
      Refused(Status.InvalidGame, "'idle' has no Step", () => Ducks.Alone(new Game<Pad>("idle")));
      Refused(
          Status.InvalidOptions, "tick_rate", () => Ducks.Alone(Ducks.Game(), o => o.TickRate = 0));
      Refused(Status.InvalidOptions, "PlayerMachines",
          () => Ducks.Alone(Ducks.Game(), o => o.PlayerMachines = new int[2]));
      Throws<ArgumentNullException>("game", () => Ducks.Alone(null!));
      Throws<ArgumentNullException>("options", () => Match.Create(game, (Options)null!));

      using Match match = Ducks.Alone(Ducks.Game());
      Throws<ArgumentException>("input is Pad, not Beg", () => match.SetInput(new Beg()));
      Refused(Status.InvalidGame, "Gauge is not declared", () => match.State().First<Gauge>());
    }

    [Test]
    public static void MachinesThatDeclareDifferentlyRefuseEachOtherByName() {
      int made = 0;
      using var simulator = new Simulator(Ducks.Lossy(Mode.Peers), _ => {
        var game = new Game<Pad> { Step = (_, _) => { } };
        if (made++ == 0) {
          game.Entity<Gauge>();
        } else {
          game.Entity<OtherGauge>();
        }
        return game;
      });
      True(!simulator.Run().Ok);
      Equal(Phase.Failed, simulator.Match(0).Phase);
      True(simulator.Events(0).Any(timed => timed.Event.Message.Contains("gauge.fuel")));
    }

    [Test]
    public static void AMatchKeepsTheGameAsItWas() {
      Game<Pad> game = Ducks.Game();
      using Match match = Ducks.Alone(game);
      game.Step = (_, _) => throw new InvalidOperationException("the later step");
      game.Entity<Gauge>(capacity: 2);
      Ducks.Run(match, 5);
      True(match.State().First<Duck>().Value.Position.X > 0);
      Refused(Status.InvalidGame, "Gauge is not declared", () => match.State().First<Gauge>());
    }

    private enum Stance : byte { Standing, Prone }

    private struct Size {
      public float Width, Height;
    }

    // Marshalling would put each member after a bool or a char somewhere else.
    [Entity(Capacity = 1)]
    private struct Mixed {
      [Field] public bool First;
      public byte Hidden;
      [Field] public bool Second;
      [Field] public Stance Stance;
      [Field] public Size Size;
      [Field] public long MaxHP;
      [Field] public char Letter;
      [Field] public EntityId Self;
      [Field("label", Kind = FieldKind.Text)] public fixed byte Name[5];
      [Field] public fixed short Scores[3];
      [Field] public PortableRandom Dice;
      [field: Field] public int Level { get; set; }
    }

    [Entity(
        Capacity = 2, Preset = Preset.Shooter, PredictionTicks = 8, HistoryTicks = 64,
        Tolerance = 0.02, SnapThreshold = 3, Display = DisplayMode.Extrapolate,
        InterpolationDelayMs = 120, ExtrapolationWindowMs = 200, CompensationWindowMs = 900,
        PredictedSpawns = true, VisibleWithin = 50, Priority = 2, ExtrapolationOrder = 0,
        FadeMs = 90, HitRadius = 1.5, Obstacle = true, ClaimTolerance = 0.5, MaxRewindMs = 400)]
    private struct Ruled {
      [Field(Position = true)] public Vec3 FootPosition;
      [Field(RateOf = nameof(FootPosition))] public Vec3 Velocity;
      [field: Field(Smooth = true)] public double EyeHeight { get; set; }
      [Field(RateOf = nameof(EyeHeight))] public double Rise;
    }

    [Entity(Capacity = 1)]
    private struct Gauge {
      [Field(Low = 0, High = 100)] public int Fuel;
      [Field(Precision = 0.25)] public double Depth;
    }

    [Entity("gauge", Capacity = 1)]
    private struct OtherGauge {
      [Field(Low = 0, High = 200)] public int Fuel;
      [Field(Precision = 0.25)] public double Depth;
    }

    private struct Pair {
      public int Whole;
      public float Part;
    }

    [StructLayout(LayoutKind.Explicit)]
    private struct Spaced {
      [FieldOffset(0)] public int Near;
      [FieldOffset(8)] public int Far;
    }

    [Entity(Capacity = 1)]
    private struct Uneven {
      [Field] public Pair Pair;
    }

    [Entity(Capacity = 1)]
    private struct Gappy {
      [Field] public Spaced Pair;
    }

    [Entity(Capacity = 1)]
    private struct Pointing {
      [Field] public IntPtr Place;
    }

    [Entity(Capacity = 1)]
    private struct Shared {
      [Field] public static int Count;
    }

    [Entity(Capacity = 1)]
    [StructLayout(LayoutKind.Auto)]
    private struct Shuffled {
      [Field] public int Count;
    }

    [Entity(Capacity = 1)]
    private struct Backwards {
      [Field(Low = 9, High = 1)] public int HitPoints;
    }
  }
}
