namespace Retcon {
  public partial struct Query {
    /// <summary>A point that goes from `from` to `from + path`.</summary>
    /// <param name="tag">The game's own, which the receipt gives back.</param>
    public static Query Ray(Vec3 from, Vec3 path, ulong tag = 0) =>
        Sweep(Shape.Sphere(from, 0), path, tag);

    /// <summary>A shape that moves along a path, without turning.</summary>
    public static Query Sweep(Shape shape, Vec3 path, ulong tag = 0) =>
        new Query { Shape = shape, Path = path, Tag = tag };

    internal readonly unsafe Query Sized() {
      Query copy = this;
      copy.StructSize = (uint)sizeof(Query);
      return copy;
    }
  }
}
