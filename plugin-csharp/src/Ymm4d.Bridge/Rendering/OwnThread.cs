namespace Ymm4d.Bridge.Rendering;

internal static class OwnThread
{
    /// <summary>Runs work on a new background thread, which carries nothing over from earlier work.</summary>
    public static Task<T> RunAsync<T>(Func<T> work) => Task.Factory.StartNew(
        work,
        CancellationToken.None,
        TaskCreationOptions.LongRunning | TaskCreationOptions.RunContinuationsAsynchronously,
        TaskScheduler.Default);
}
