using System;
using System.Collections.Generic;
using System.Reflection;
using System.Text;

namespace Retcon {
  // The declared fields of one struct, in the order that they have in memory.
  internal sealed unsafe class Layout {
    private readonly List<Member> members = new List<Member>();

    private Layout(Type type, string? name, int size) =>
        (Type, Name, Size) = (type, name ?? SnakeCase(type.Name), (uint)size);

    public Type Type { get; }
    public string Name { get; }
    public uint Size { get; }
    public uint FieldCount => (uint)members.Count;

    public static Layout Of<T>(string? name) where T : unmanaged {
      var layout = new Layout(typeof(T), name, sizeof(T));
      if (typeof(T).IsAutoLayout) {
        throw RetconException.InvalidGame(
            $"{typeof(T).Name} must be a struct whose layout is sequential or explicit");
      }
      foreach (FieldInfo info in typeof(T).GetFields(FieldShape.Members | BindingFlags.Static)) {
        FieldAttribute? declared = info.GetCustomAttribute<FieldAttribute>();
        if (declared != null) layout.members.Add(Measure<T>(info, declared));
      }
      layout.members.Sort((a, b) => a.Offset.CompareTo(b.Offset));
      return layout;
    }

    public RawField* Describe(Arena arena) =>
        arena.Copy(members.ConvertAll(member => Describe(member, arena)).ToArray());

    public void CopyPredicted(void* source, void* target) {
      foreach (Member member in members) {
        if (member.Declared.Authoritative || member.Declared.Consensus) continue;
        int offset = member.Offset, size = member.Shape.ScalarBytes * member.Shape.Count;
        Buffer.MemoryCopy((byte*)source + offset, (byte*)target + offset, size, size);
      }
    }

    private RawField Describe(Member member, Arena arena) {
      FieldAttribute declared = member.Declared;
      bool isReference =
          member.Info.FieldType == typeof(EntityId) && declared.Kind == FieldKind.Numbers;
      Member? changed = members.Find(other => other.SourceName == declared.RateOf);
      return new RawField {
        StructSize = (uint)sizeof(RawField),
        Name = arena.Text(member.Name),
        Scalar = member.Shape.Scalar,
        Offset = (uint)member.Offset,
        Count = (uint)member.Shape.Count,
        Flags = declared.Flags,
        Kind = isReference ? FieldKind.Reference : declared.Kind,
        Low = declared.Low,
        High = declared.High,
        Precision = declared.Precision,
        Tolerance = declared.Tolerance,
        SnapThreshold = declared.SnapThreshold,
        RateOf = arena.Text(changed?.Name ?? declared.RateOf),
      };
    }

    private static Member Measure<T>(FieldInfo info, FieldAttribute declared) where T : unmanaged {
      RetconException Refuse(string fault) =>
          RetconException.InvalidGame($"field {typeof(T).Name}.{info.Name} {fault}");

      if (info.IsStatic) throw Refuse("is static, so it cannot roll back");
      FieldShape shape = FieldShape.Of(info) ?? throw Refuse(
          $"is a {info.FieldType.Name}: a field is a number, a bool, an enum, a fixed buffer " +
          "or a struct of one kind of those");
      (int first, int last) = BytesOf<T>(info);
      if (last - first + 1 != shape.ScalarBytes * shape.Count) {
        throw Refuse($"is a {info.FieldType.Name}, whose members have gaps or overlap");
      }
      return new Member(info, declared, shape, first);
    }

    // Marshal.OffsetOf is of the marshalled struct, where a bool takes four bytes, and other ways
    // generate code. So this copies the one member from a struct of ones into one of zeros.
    private static (int First, int Last) BytesOf<T>(FieldInfo info) where T : unmanaged {
      var probe = new T[1];
      fixed (T* address = probe) {
        var bytes = new Span<byte>(address, sizeof(T));
        object zeros = probe[0];
        bytes.Fill(1);
        info.SetValue(zeros, info.GetValue(probe[0]));
        bytes.Clear();
        probe[0] = (T)zeros;
        return (bytes.IndexOf((byte)1), bytes.LastIndexOf((byte)1));
      }
    }

    // HitPoints gives hit_points, and MaxHP max_hp.
    private static string SnakeCase(string name) {
      var snake = new StringBuilder();
      for (int i = 0; i < name.Length; ++i) {
        bool startsWord = i > 0 && char.IsUpper(name[i]) && name[i - 1] != '_' &&
            (!char.IsUpper(name[i - 1]) || (i + 1 < name.Length && char.IsLower(name[i + 1])));
        if (startsWord) snake.Append('_');
        snake.Append(char.ToLowerInvariant(name[i]));
      }
      return snake.ToString();
    }

    private sealed class Member {
      public Member(FieldInfo info, FieldAttribute declared, FieldShape shape, int offset) =>
          (Info, Declared, Shape, Offset) = (info, declared, shape, offset);

      public FieldInfo Info { get; }
      public FieldAttribute Declared { get; }
      public FieldShape Shape { get; }
      public int Offset { get; }
      public string Name => Declared.Name ?? SnakeCase(SourceName);
      // The field behind a property is called <Property>k__BackingField.
      public string SourceName => Info.Name.TrimStart('<').Split('>')[0];
    }
  }
}
