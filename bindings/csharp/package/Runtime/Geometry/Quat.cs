using System;

namespace Retcon {
  // The same operations in the same order as vector.hpp, so that the two give the same bits.
  public partial struct Quat {
    public Quat(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

    public static Quat NoRotation => new Quat(0, 0, 0, 1);

    /// <summary>Turns by `b`, then by `a`.</summary>
    public static Quat operator *(Quat a, Quat b) => new Quat(
        a.W * b.X + a.X * b.W + a.Y * b.Z - a.Z * b.Y,
        a.W * b.Y - a.X * b.Z + a.Y * b.W + a.Z * b.X,
        a.W * b.Z + a.X * b.Y - a.Y * b.X + a.Z * b.W,
        a.W * b.W - a.X * b.X - a.Y * b.Y - a.Z * b.Z);

    public readonly Quat Inverse() => new Quat(-X, -Y, -Z, W);

    /// <summary>No rotation, if it has no length.</summary>
    public readonly Quat Normalised() {
      double size = Math.Sqrt(X * X + Y * Y + Z * Z + W * W);
      return size > 0 ? new Quat(X / size, Y / size, Z / size, W / size) : NoRotation;
    }
  }
}
