using System;

namespace Retcon {
  /// <summary>
  /// Declares a game: its input, its state and its step. An exception in any callback fails the
  /// match, and is thrown again by the call that led to it.
  /// </summary>
  /// <typeparam name="TInput">Its members without [Field] reach the step as zero.</typeparam>
  public sealed unsafe class Game<TInput> : Game where TInput : unmanaged {
    public Game(string name = "game", uint version = 0)
        : base(name, version, Layout.Of<TInput>("input")) { }

    /// <summary>Runs one tick.</summary>
    public Action<World, Step<TInput>>? Step { get; set; }
    /// <summary>Asks what a local player holds at a tick, in place of Match.SetInput.</summary>
    public Func<int, long, TInput>? Sample { get; set; }
    /// <summary>Guesses a player's late input from its last, which is so many ticks old.</summary>
    public Func<int, TInput, int, TInput>? Guess { get; set; }
    /// <summary>
    /// Hears of each tick once, in order, when it is final, with the entities and hash after it.
    /// In server mode only the server does.
    /// </summary>
    public Action<View, Step<TInput>, ulong>? Confirmed { get; set; }

    internal override bool HasStep => Step != null;
    internal override bool HasSample => Sample != null;
    internal override bool HasGuess => Guess != null;
    internal override bool HasConfirmed => Confirmed != null;

    internal override void RunStep(WorldHandle world, RawStep* step) =>
        Step!(new World(world), new Step<TInput>(world.Lease, step));

    internal override void RunSample(int player, long tick, void* input) =>
        Copies.Write(Sample!(player, tick), input);

    internal override void RunGuess(int player, int ageTicks, void* input) =>
        Copies.Write(Guess!(player, Copies.Read<TInput>(input), ageTicks), input);

    internal override void RunConfirmed(WorldHandle world, RawStep* step, ulong hash) {
      RawStep copy = *step; // which EndMatch may write to
      Confirmed!(new View(world), new Step<TInput>(world.Lease, &copy), hash);
    }
  }
}
