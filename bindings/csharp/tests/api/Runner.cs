using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Retcon.Tests {
  [AttributeUsage(AttributeTargets.Method)]
  internal sealed class TestAttribute : Attribute { }

  // Runs each [Test] whose name has the first argument in it. The usual frameworks are on NuGet,
  // which this build does without.
  internal static class Runner {
    private static int Main(string[] arguments) {
      MethodInfo[] tests = typeof(Runner).Assembly.GetTypes()
          .SelectMany(type => type.GetMethods())
          .Where(method => method.IsDefined(typeof(TestAttribute)))
          .Where(method => NameOf(method).Contains(arguments.FirstOrDefault() ?? ""))
          .ToArray();
      int failures = 0;
      foreach (MethodInfo test in tests) {
        try {
          ((Action)test.CreateDelegate(typeof(Action)))();
        } catch (Exception exception) {
          Console.WriteLine($"FAILED {NameOf(test)}: {exception}");
          ++failures;
        }
      }
      Console.WriteLine($"{tests.Length - failures} of {tests.Length} tests passed");
      return failures == 0 && tests.Length > 0 ? 0 : 1;
    }

    private static string NameOf(MethodInfo test) => $"{test.DeclaringType!.Name}.{test.Name}";
  }

  internal static class Expect {
    public static void True(bool holds, string? what = "the condition") {
      if (!holds) throw new InvalidOperationException($"not so: {what}");
    }

    public static void Equal<T>(T expected, T actual) =>
        True(EqualityComparer<T>.Default.Equals(expected, actual), $"{actual} is {expected}");

    public static void Same<T>(IEnumerable<T> expected, IEnumerable<T> actual) =>
        Equal(string.Join(", ", expected), string.Join(", ", actual));

    public static void Contains(string part, string? whole) =>
        True(whole != null && whole.Contains(part), $"'{whole}' has '{part}'");

    public static void Ok(Testkit.Report report) => True(report.Ok, report.Problem);

    public static T Throws<T>(string part, Action call) where T : Exception {
      try {
        call();
      } catch (Exception exception) when (exception.GetType() == typeof(T)) {
        Contains(part, exception.Message);
        return (T)exception;
      }
      throw new InvalidOperationException($"no {typeof(T).Name} with '{part}' was thrown");
    }

    public static void Refused(Status status, string part, Action call) =>
        Equal(status, Throws<RetconException>(part, call).Status);
  }
}
