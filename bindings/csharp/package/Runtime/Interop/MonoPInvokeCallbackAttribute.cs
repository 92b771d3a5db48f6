using System;

namespace Retcon {
  // Ahead-of-time compilers know this attribute by its name, so Unity's own is not needed.
  [AttributeUsage(AttributeTargets.Method)]
  internal sealed class MonoPInvokeCallbackAttribute : Attribute {
    public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

    public Type Signature { get; }
  }
}
