namespace Retcon {
  public partial struct Shape {
    /// <summary>`part` is the game's own name for it, which a contact gives back.</summary>
    public static Shape Sphere(Vec3 centre, double radius, uint part = 0) =>
        Of(ShapeKind.Sphere, centre, null, default, radius, part);

    /// <summary>The centres of its caps are `halfLength` from its own, along its y axis.</summary>
    public static Shape Capsule(
        Vec3 centre, double halfLength, double radius, Quat? rotation = null, uint part = 0) =>
        Of(ShapeKind.Capsule, centre, rotation, new Vec3(0, halfLength, 0), radius, part);

    /// <summary>It reaches `halfSize` from its centre, along each of its axes.</summary>
    public static Shape Box(Vec3 centre, Vec3 halfSize, Quat? rotation = null, uint part = 0) =>
        Of(ShapeKind.Box, centre, rotation, halfSize, 0, part);

    /// <summary>The built-in collider: the first contact as one shape moves along a path.</summary>
    public static unsafe Contact? Cast(Shape moving, Vec3 path, Shape target) {
      Contact contact = default;
      return Native.retcon_shape_cast(&moving, &path, &target, &contact) ? contact : (Contact?)null;
    }

    private static Shape Of(
        ShapeKind kind, Vec3 centre, Quat? rotation, Vec3 halfSize, double radius, uint part) {
      return new Shape {
        Kind = kind,
        Part = part,
        Centre = centre,
        Rotation = rotation ?? Quat.NoRotation,
        HalfSize = halfSize,
        Radius = radius,
      };
    }
  }
}
