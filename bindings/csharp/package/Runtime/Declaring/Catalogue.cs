using System;
using System.Reflection;

namespace Retcon {
  // The structs of one kind that a game has declared, in order. It never changes, so a match can
  // keep one while its game goes on to declare more.
  internal sealed class Catalogue<TRules> where TRules : Attribute {
    private readonly (Layout Layout, TRules Rules)[] types;

    public Catalogue() => types = Array.Empty<(Layout, TRules)>();

    private Catalogue((Layout, TRules)[] types) => this.types = types;

    public uint Count => (uint)types.Length;

    public (Layout Layout, TRules Rules) this[uint index] => types[index];

    // "Entity", "Effect" or "Request".
    private static string Kind => typeof(TRules).Name.Replace("Attribute", "");

    public static TRules RulesOf(Type type) =>
        type.GetCustomAttribute<TRules>() ??
        throw RetconException.InvalidGame($"{type.Name} has no [{Kind}] attribute");

    public Catalogue<TRules> With(Layout layout, TRules rules) {
      if (Array.Exists(types, known => known.Layout.Type == layout.Type)) {
        throw RetconException.InvalidGame($"{Kind}<{layout.Type.Name}> is declared twice");
      }
      var longer = new (Layout, TRules)[types.Length + 1];
      types.CopyTo(longer, 0);
      longer[types.Length] = (layout, rules);
      return new Catalogue<TRules>(longer);
    }

    public uint IndexOf(Type type) {
      for (uint index = 0; index < types.Length; ++index) {
        if (types[index].Layout.Type == type) return index;
      }
      throw RetconException.InvalidGame(
          $"{type.Name} is not declared: call Game.{Kind}<{type.Name}>() first");
    }
  }
}
