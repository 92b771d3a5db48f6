using static Retcon.Native;

namespace Retcon {
  // Turns what a game declared into the C API's descriptors.
  internal static unsafe class Descriptors {
    public static RawGame Of(MatchContext context, Arena arena) {
      Game game = context.Game;
      if (!game.HasStep) throw RetconException.InvalidGame($"game '{game.Name}' has no Step");
      var raw = new RawGame {
        StructSize = (uint)sizeof(RawGame),
        Name = arena.Text(game.Name),
        Version = game.Version,
        Settings = game.Settings,
        InputSize = game.Input.Size,
        InputFields = game.Input.Describe(arena),
        InputFieldCount = game.Input.FieldCount,
        EntityTypes = Entities(game, arena),
        EntityTypeCount = game.Entities.Count,
        Regions = Regions(context, arena),
        RegionCount = (uint)game.Regions.Length,
        Opaque = game.Save != null,
        OpaqueCapacity = (nuint)game.OpaqueCapacity,
        EffectTypes = Effects(game, arena),
        EffectTypeCount = game.Effects.Count,
        RequestTypes = Requests(game, arena),
        RequestTypeCount = game.Requests.Count,
        RequestsPerSecond = game.RequestsPerSecond,
      };
      GameCallbacks.Attach(context, ref raw);
      return raw;
    }

    private static RawEntityType* Entities(Game game, Arena arena) {
      var types = new RawEntityType[game.Entities.Count];
      for (uint i = 0; i < types.Length; ++i) {
        (Layout layout, EntityAttribute declared) = game.Entities[i];
        Rules rules = declared.Describe();
        rules.Filtered = game.Hooks[i].Visible != null;
        rules.Constrained = game.Hooks[i].Constrain != null;
        rules.Shaped = game.Hooks[i].Shapes != null;
        types[i] = new RawEntityType {
          StructSize = (uint)sizeof(RawEntityType),
          Name = arena.Text(layout.Name),
          Size = layout.Size,
          Capacity = unchecked((uint)declared.Capacity),
          Fields = layout.Describe(arena),
          FieldCount = layout.FieldCount,
          Rules = arena.Copy(new[] { rules }),
        };
      }
      return arena.Copy(types);
    }

    private static RawRegion* Regions(MatchContext context, Arena arena) {
      var regions = new RawRegion[context.Game.Regions.Length];
      for (int i = 0; i < regions.Length; ++i) {
        RegionData region = context.Game.Regions[i];
        regions[i] = new RawRegion {
          StructSize = (uint)sizeof(RawRegion),
          Name = arena.Text(region.Name),
          Data = context.Pin(region.Data),
          Size = (nuint)region.Size,
          Flags = FieldAttribute.Bit(region.Local, RETCON_REGION_LOCAL),
          ChangeBytesPerTick = (nuint)region.ChangeBytesPerTick,
        };
      }
      return arena.Copy(regions);
    }

    private static RawEffectType* Effects(Game game, Arena arena) {
      var types = new RawEffectType[game.Effects.Count];
      for (uint i = 0; i < types.Length; ++i) {
        (Layout layout, EffectAttribute rules) = game.Effects[i];
        types[i] = new RawEffectType {
          StructSize = (uint)sizeof(RawEffectType),
          Name = arena.Text(layout.Name),
          Size = layout.Size,
          Fields = layout.Describe(arena),
          FieldCount = layout.FieldCount,
          Policy = rules.Policy,
          SlackTicks = rules.SlackTicks,
          FadeMs = rules.FadeMs,
          PerTick = rules.PerTick,
          Flags = rules.Flags,
        };
      }
      return arena.Copy(types);
    }

    private static RawRequestType* Requests(Game game, Arena arena) {
      var types = new RawRequestType[game.Requests.Count];
      for (uint i = 0; i < types.Length; ++i) {
        (Layout layout, RequestAttribute rules) = game.Requests[i];
        types[i] = new RawRequestType {
          StructSize = (uint)sizeof(RawRequestType),
          Name = arena.Text(layout.Name),
          Size = layout.Size,
          Fields = layout.Describe(arena),
          FieldCount = layout.FieldCount,
          CooldownMs = rules.CooldownMs,
          TimeoutMs = rules.TimeoutMs,
          Flags = rules.Flags,
        };
      }
      return arena.Copy(types);
    }
  }
}
