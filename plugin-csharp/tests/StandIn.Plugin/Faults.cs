using System.Collections.Concurrent;
using System.Diagnostics;

namespace StandIn;

/// <summary>What a test has asked to go wrong. The points are voice, frame, audio, record, open and save.</summary>
static class Faults
{
    static readonly ConcurrentDictionary<string, Point> Points = new();

    public static string[] IgnoredWrites { get; set; } = [];

    public static bool Ignores(string property) => Array.IndexOf(IgnoredWrites, property) >= 0;

    public static Point At(string name) => Points.GetOrAdd(name, _ => new());

    public static Task Pass(string name) => At(name).Pass();

    public sealed class Point
    {
        int passes;
        int armedPass;
        string action = "";
        TaskCompletionSource released = new();

        public int Passes => passes;
        public TimeSpan Delay { get; set; }
        public TaskCompletionSource Reached { get; private set; } = new();

        /// <summary>
        /// Lets some passes by, then holds, fails or crashes at every one until released. What was held goes on.
        /// </summary>
        public void Arm(string newAction, int after)
        {
            var held = released;
            (Reached, released) = (new(), new(TaskCreationOptions.RunContinuationsAsynchronously));
            (armedPass, action) = (passes + after + 1, newAction);
            held.TrySetResult();
        }

        public void Release()
        {
            action = "";
            released.TrySetResult();
        }

        public Task Pass()
        {
            if (Interlocked.Increment(ref passes) < armedPass || action == "")
                return Task.Delay(Delay);
            if (action == "crash")
                Process.GetCurrentProcess().Kill();
            Reached.TrySetResult();
            return action == "fail" ? throw new IOException("The stand-in was told to fail here.") : released.Task;
        }
    }
}
