using System;
using Call = Retcon.MatchContext.Call;

namespace Retcon {
  // Where native code enters a game. Each method is static and not generic, as compiling ahead of
  // time needs, and lets no exception out.
  internal static unsafe class GameCallbacks {
    private static readonly IntPtr SetupPointer = Callback.To<GameSetup>(OnSetup);
    private static readonly IntPtr InheritPointer = Callback.To<GameInherit>(OnInherit);
    private static readonly IntPtr StepPointer = Callback.To<GameStep>(OnStep);
    private static readonly IntPtr ShotPointer = Callback.To<GameShot>(OnShot);
    private static readonly IntPtr SamplePointer = Callback.To<GameSample>(OnSample);
    private static readonly IntPtr GuessPointer = Callback.To<GameGuess>(OnGuess);
    private static readonly IntPtr ConfirmedPointer = Callback.To<GameConfirmed>(OnConfirmed);
    private static readonly IntPtr ReceivedPointer = Callback.To<GameReceived>(OnReceived);
    private static readonly IntPtr SavePointer = Callback.To<GameSave>(OnSave);
    private static readonly IntPtr LoadPointer = Callback.To<GameLoad>(OnLoad);
    private static readonly IntPtr HashPointer = Callback.To<GameHash>(OnHash);
    private static readonly IntPtr VisiblePointer = Callback.To<GameVisible>(OnVisible);
    private static readonly IntPtr ConstrainPointer = Callback.To<GameConstrain>(OnConstrain);
    private static readonly IntPtr ShapesPointer = Callback.To<GameShapes>(OnShapes);
    private static readonly IntPtr MapPointer = Callback.To<ColliderMap>(OnMap);
    private static readonly IntPtr ColliderPointer = Callback.To<ColliderShape>(OnCollider);
    public static readonly IntPtr ActivityPointer =
        Callback.To<PlaybackOptionsActivity>(OnActivity);

    public static void Attach(MatchContext context, ref RawGame raw) {
      Game game = context.Game;
      raw.Context = raw.Collider.Context = context.Pointer;
      raw.Step = StepPointer;
      raw.Visible = VisiblePointer;
      raw.Constrain = ConstrainPointer;
      raw.Shapes = ShapesPointer;
      if (game.Setup != null) raw.Setup = SetupPointer;
      if (game.Inherit != null) raw.Inherit = InheritPointer;
      if (game.Shot != null) raw.Shot = ShotPointer;
      if (game.HasSample) raw.Sample = SamplePointer;
      if (game.HasGuess) raw.Guess = GuessPointer;
      if (game.HasConfirmed) raw.Confirmed = ConfirmedPointer;
      if (game.Received != null) raw.Received = ReceivedPointer;
      if (game.Save != null) (raw.Save, raw.Load) = (SavePointer, LoadPointer);
      if (game.Hash != null) raw.Hash = HashPointer;
      if (game.Map != null) raw.Collider.Map = MapPointer;
      if (game.Collider != null) raw.Collider.Shape = ColliderPointer;
    }

    [MonoPInvokeCallback(typeof(GameSetup))]
    private static void OnSetup(void* context, IntPtr world, int players) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.Setup!(new World(call.Lend(world)), players);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameInherit))]
    private static void OnInherit(void* context, IntPtr world, long tick) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.Inherit!(new World(call.Lend(world)), tick);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameStep))]
    private static void OnStep(void* context, IntPtr world, RawStep* step) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.RunStep(call.Lend(world), step);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameShot))]
    private static void OnShot(void* context, IntPtr world, RawShot* shot) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.Shot!(new World(call.Lend(world)), new Shot(shot));
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameSample))]
    private static void OnSample(void* context, int player, long tick, void* input) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.RunSample(player, tick, input);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameGuess))]
    private static void OnGuess(void* context, int player, long tick, int ageTicks, void* input) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.RunGuess(player, ageTicks, input);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameConfirmed))]
    private static void OnConfirmed(void* context, IntPtr world, RawStep* step, ulong hash) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.RunConfirmed(call.Lend(world), step, hash);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameReceived))]
    private static void OnReceived(void* context, IntPtr world, long tick) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.Received!(new View(call.Lend(world)), tick);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameSave))]
    private static void OnSave(void* context, RawSave* save) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) save->Size = Save(call.Game, save);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameLoad))]
    private static void OnLoad(void* context, void* data, nuint size) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Game.Load!(new ReadOnlySpan<byte>(data, (int)size));
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameHash))]
    private static ulong OnHash(void* context) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) return call.Game.Hash!();
      } catch (Exception exception) {
        call.Fail(exception);
      }
      return 0;
    }

    [MonoPInvokeCallback(typeof(GameVisible))]
    private static byte OnVisible(void* context, IntPtr world, int player, uint type, uint slot) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) {
          return Byte(call.Game.Hooks[type].Visible!(call.Lend(world), player, (int)slot));
        }
      } catch (Exception exception) {
        call.Fail(exception);
      }
      return 0;
    }

    [MonoPInvokeCallback(typeof(GameConstrain))]
    private static void OnConstrain(void* context, uint type, void* known, void* drawn) {
      using var call = new Call(context, judging: true);
      try {
        if (call.IsWanted) call.Game.Hooks[type].Constrain!(known, drawn);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    [MonoPInvokeCallback(typeof(GameShapes))]
    private static uint OnShapes(void* context, uint type, void* entity, Shape* shapes) {
      using var call = new Call(context, judging: true);
      try {
        if (call.IsWanted) return Shapes(call.Game.Hooks[type], entity, shapes);
      } catch (Exception exception) {
        call.Fail(exception);
      }
      return 0;
    }

    [MonoPInvokeCallback(typeof(ColliderMap))]
    private static byte OnMap(void* context, Shape* moving, Vec3* path, Contact* contact) {
      using var call = new Call(context, judging: true);
      try {
        if (call.IsWanted) return Give(call.Game.Map!(*moving, *path), contact);
      } catch (Exception exception) {
        call.Fail(exception);
      }
      return 0;
    }

    [MonoPInvokeCallback(typeof(ColliderShape))]
    private static byte OnCollider(
        void* context, Shape* moving, Vec3* path, Shape* target, Contact* contact) {
      using var call = new Call(context, judging: true);
      try {
        if (call.IsWanted) return Give(call.Game.Collider!(*moving, *path, *target), contact);
      } catch (Exception exception) {
        call.Fail(exception);
      }
      return 0;
    }

    [MonoPInvokeCallback(typeof(PlaybackOptionsActivity))]
    private static void OnActivity(void* context, Activity activity) {
      using var call = new Call(context);
      try {
        if (call.IsWanted) call.Context.Activity!(activity);
      } catch (Exception exception) {
        call.Fail(exception);
      }
    }

    private static nuint Save(Game game, RawSave* save) {
      int size = game.Save!(new Span<byte>(save->Data, (int)save->Capacity));
      if (size >= 0 && (nuint)size <= save->Capacity) return (nuint)size;
      throw RetconException.InvalidGame($"the save took {size} bytes, of {save->Capacity}");
    }

    private static uint Shapes(EntityHooks hooks, void* entity, Shape* shapes) {
      uint count = 0;
      hooks.Shapes!(entity, new Shapes(shapes, &count));
      return count;
    }

    private static byte Give(Contact? found, Contact* contact) {
      *contact = found.GetValueOrDefault();
      return Byte(found.HasValue);
    }

    private static byte Byte(bool value) => value ? (byte)1 : (byte)0;
  }
}
