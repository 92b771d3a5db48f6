namespace Retcon {
  // For a struct that is one fixed buffer, of which the runtime compares only the first byte.
  internal static unsafe class Bitwise {
    // In the same time wherever they differ, as some are secrets.
    public static bool Equal<T>(T a, T b) where T : unmanaged {
      int difference = 0;
      for (int i = 0; i < sizeof(T); ++i) difference |= ((byte*)&a)[i] ^ ((byte*)&b)[i];
      return difference == 0;
    }

    public static int Hash<T>(T value) where T : unmanaged {
      int hash = 0;
      for (int i = 0; i < sizeof(T); ++i) hash = unchecked(hash * 257 + ((byte*)&value)[i]);
      return hash;
    }
  }
}
