// The few names of Unity's that the sample uses, so that its calls to Retcon can be compiled here.
// It shows nothing about Unity itself.
namespace UnityEngine {
  public enum PrimitiveType { Sphere }

  public struct Vector3 {
    public Vector3(float x, float y, float z) { }
  }

  public class MonoBehaviour { }

  public class Transform {
    public Vector3 position, localScale;
  }

  public class GameObject {
    public Transform transform;

    public static GameObject CreatePrimitive(PrimitiveType type) => null;
    public void SetActive(bool value) { }
  }

  public static class Input {
    public static float GetAxisRaw(string axisName) => 0;
    public static bool GetButtonDown(string buttonName) => false;
  }

  public static class Debug {
    public static void Log(object message) { }
  }
}
