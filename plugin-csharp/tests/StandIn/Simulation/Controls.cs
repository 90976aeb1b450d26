using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace StandIn;

/// <summary>Controls that work while the UI thread hangs.</summary>
sealed class Controls
{
    readonly ManualResetEventSlim running = new(true);

    public void Hang()
    {
        using var hanging = new ManualResetEventSlim();
        running.Reset();
        Ui.Context.Post(_ =>
        {
            hanging.Set();
            running.Wait();
        }, null);
        hanging.Wait();
    }

    public void Resume() => running.Set();

    public void Slow(string point, double seconds) => Faults.At(point).Delay = TimeSpan.FromSeconds(seconds);

    public void Arm(string point, string action, int after) => Faults.At(point).Arm(action, after);

    public bool WaitUntilReached(string point, double seconds) => Faults.At(point).Reached.Task.Wait(TimeSpan.FromSeconds(seconds));

    public void Release(string point) => Faults.At(point).Release();

    public int Passes(string point) => Faults.At(point).Passes;

    public void IgnoreWrites(string[] properties) => Faults.IgnoredWrites = properties;

    public void Switch(JObject values) => JsonConvert.PopulateObject(
        values.ToString(), Switches.Current, new() { MissingMemberHandling = MissingMemberHandling.Error });
}
