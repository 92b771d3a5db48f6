using System;

namespace Retcon {
  internal sealed class RegionData {
    public RegionData(string name, Array data, long size, bool local, int changeBytesPerTick) =>
        (Name, Data, Size, Local, ChangeBytesPerTick) =
            (name, data, size, local, changeBytesPerTick);

    public string Name { get; }
    public Array Data { get; }
    public long Size { get; }
    public bool Local { get; }
    public int ChangeBytesPerTick { get; }
  }
}
