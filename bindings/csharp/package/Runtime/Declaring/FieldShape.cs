using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Retcon {
  // A member as Retcon sees it: some scalars of one kind in a row.
  internal readonly struct FieldShape {
    public const BindingFlags Members =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private FieldShape(Scalar scalar, int scalarBytes, int count = 1) =>
        (Scalar, ScalarBytes, Count) = (scalar, scalarBytes, count);

    public Scalar Scalar { get; }
    public int ScalarBytes { get; }
    public int Count { get; }

    // Null if it has no such shape.
    public static FieldShape? Of(FieldInfo member) {
      FixedBufferAttribute? buffer = member.GetCustomAttribute<FixedBufferAttribute>();
      return buffer == null ? Of(member.FieldType) : Of(buffer.ElementType)?.With(buffer.Length);
    }

    // An enum has the code of its underlying type.
    private static FieldShape? Of(Type type) => Type.GetTypeCode(type) switch {
      TypeCode.Boolean => new FieldShape(Scalar.Bool, 1),
      TypeCode.SByte => new FieldShape(Scalar.I8, 1),
      TypeCode.Byte => new FieldShape(Scalar.U8, 1),
      TypeCode.Int16 => new FieldShape(Scalar.I16, 2),
      TypeCode.UInt16 or TypeCode.Char => new FieldShape(Scalar.U16, 2),
      TypeCode.Int32 => new FieldShape(Scalar.I32, 4),
      TypeCode.UInt32 => new FieldShape(Scalar.U32, 4),
      TypeCode.Int64 => new FieldShape(Scalar.I64, 8),
      TypeCode.UInt64 => new FieldShape(Scalar.U64, 8),
      TypeCode.Single => new FieldShape(Scalar.F32, 4),
      TypeCode.Double => new FieldShape(Scalar.F64, 8),
      TypeCode.Object when type.IsValueType && !type.IsPrimitive => OfStruct(type),
      _ => null,
    };

    private static FieldShape? OfStruct(Type type) {
      FieldShape? whole = null;
      foreach (FieldInfo member in type.GetFields(Members)) {
        if (Of(member) is not FieldShape part) return null;
        if (whole is FieldShape before && before.Scalar != part.Scalar) return null;
        whole = part.With(part.Count + (whole?.Count ?? 0));
      }
      return whole;
    }

    private FieldShape With(int count) => new FieldShape(Scalar, ScalarBytes, count);
  }
}
