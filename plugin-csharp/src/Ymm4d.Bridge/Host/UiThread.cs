using System.Diagnostics;

namespace Ymm4d.Bridge.Host;

/// <summary>Runs work on YMM4's UI thread, and tells a dialog from a thread that does not answer.</summary>
/// <param name="dialogTitle">Called on any thread.</param>
internal sealed class UiThread(SynchronizationContext context, Func<string?> dialogTitle)
{
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(5);
    private static readonly TimeSpan DialogCheck = TimeSpan.FromMilliseconds(250);
    private static readonly TimeSpan Slice = TimeSpan.FromMilliseconds(20);

    private long sliceStart;

    private enum Claim
    {
        Open,
        Started,
        GivenUp,
    }

    /// <summary>Work that is given up never starts later. Work that has started runs to its end.</summary>
    public async Task<T> RunAsync<T>(Func<Task<T>> work)
    {
        var done = new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);
        var claim = Claim.Open;
        bool GiveUp() => Interlocked.CompareExchange(ref claim, Claim.GivenUp, Claim.Open) == Claim.Open;

        async Task StartAsync()
        {
            try
            {
                if (Interlocked.CompareExchange(ref claim, Claim.Started, Claim.Open) == Claim.Open)
                {
                    sliceStart = Stopwatch.GetTimestamp();
                    done.SetResult(await work());
                }
            }
            catch (Exception error)
            {
                done.SetException(error);

                // Marks it as seen: YMM4 reports unobserved task errors, and the caller may have left.
                _ = done.Task.Exception;
            }
        }

        var posted = Stopwatch.GetTimestamp();
        context.Post(state => _ = StartAsync(), null);
        while (true)
        {
            await ((Task)done.Task.WaitAsync(DialogCheck)).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            if (done.Task.IsCompleted)
            {
                return await done.Task;
            }

            if (dialogTitle() is { } title)
            {
                throw BridgeException.Dialog(title, started: !GiveUp());
            }

            if (Stopwatch.GetElapsedTime(posted) > Patience && GiveUp())
            {
                throw BridgeException.Busy($"its window has not responded for {Patience.TotalSeconds} seconds");
            }
        }
    }

    /// <summary>
    /// Lets YMM4 draw and take input if we have held its thread for a while. Anything may change then.
    /// </summary>
    public async ValueTask BreatheAsync()
    {
        if (Stopwatch.GetElapsedTime(sliceStart) > Slice)
        {
            await Task.Yield();
            sliceStart = Stopwatch.GetTimestamp();
        }
    }
}
