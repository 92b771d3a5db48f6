using System;

namespace Retcon {
  // The same operations in the same order as vector.hpp, so that the two give the same bits.
  public partial struct Vec3 : IEquatable<Vec3> {
    public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

    public readonly double Length => Math.Sqrt(Dot(this, this));

    public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
    public static Vec3 operator -(Vec3 a) => new Vec3(-a.X, -a.Y, -a.Z);
    public static Vec3 operator *(Vec3 a, double k) => new Vec3(a.X * k, a.Y * k, a.Z * k);
    public static bool operator ==(Vec3 a, Vec3 b) => a.X == b.X && a.Y == b.Y && a.Z == b.Z;
    public static bool operator !=(Vec3 a, Vec3 b) => !(a == b);

    public static double Dot(Vec3 a, Vec3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

    public static Vec3 Cross(Vec3 a, Vec3 b) =>
        new Vec3(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

    public readonly Vec3 Rotated(Quat rotation) {
      var axis = new Vec3(rotation.X, rotation.Y, rotation.Z);
      Vec3 twice = Cross(axis, this) * 2;
      return this + twice * rotation.W + Cross(axis, twice);
    }

    public readonly bool Equals(Vec3 other) => (X, Y, Z).Equals((other.X, other.Y, other.Z));
    public override readonly bool Equals(object? obj) => obj is Vec3 other && Equals(other);
    public override readonly int GetHashCode() => (X, Y, Z).GetHashCode();
    public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
  }
}
