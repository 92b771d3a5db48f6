namespace Retcon {
  /// <summary>Moves `drawn`, which is a guess from `known`, out of walls.</summary>
  public delegate void Constraint<T>(in T known, ref T drawn) where T : unmanaged;

  /// <summary>Adds an entity's hit shapes, around its position and orientation.</summary>
  public delegate void Shaper<T>(in T entity, Shapes shapes) where T : unmanaged;

  // The callbacks of one type of entity, without its struct.
  internal unsafe struct EntityHooks {
    public VisibleCall? Visible;
    public ConstrainCall? Constrain;
    public ShapesCall? Shapes;

    public delegate bool VisibleCall(WorldHandle world, int player, int slot);
    public delegate void ConstrainCall(void* known, void* drawn);
    public delegate void ShapesCall(void* entity, Shapes shapes);
  }
}
