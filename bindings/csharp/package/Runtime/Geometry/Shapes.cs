namespace Retcon {
  /// <summary>An entity's hit shapes, around its position and turned by its orientation.</summary>
  public readonly unsafe ref struct Shapes {
    private readonly Shape* shapes;
    private readonly uint* count;

    internal Shapes(Shape* shapes, uint* count) {
      this.shapes = shapes;
      this.count = count;
    }

    /// <summary>False past the 32nd.</summary>
    public bool Add(Shape shape) {
      if (count == null || *count == Native.RETCON_MAX_SHAPES) return false;
      shapes[(*count)++] = shape;
      return true;
    }
  }
}
