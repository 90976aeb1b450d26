namespace StandIn;

/// <summary>The one UI thread. Unlike YMM4, the stand-in refuses every edit that comes from another.</summary>
static class Ui
{
    static int threadId;

    public static SynchronizationContext Context { get; private set; } = null!;
    public static bool IsCurrent => Environment.CurrentManagedThreadId == threadId;

    public static void AdoptThisThread() =>
        (threadId, Context) = (Environment.CurrentManagedThreadId, SynchronizationContext.Current!);

    public static void VerifyAccess()
    {
        if (!IsCurrent)
            throw new InvalidOperationException("The calling thread cannot access this object because a different thread owns it.");
    }

    public static Task<T> Run<T>(Func<Task<T>> work)
    {
        var started = new TaskCompletionSource<Task<T>>();
        async Task<T> Guarded() => await work();
        Context.Post(_ => started.SetResult(Guarded()), null);
        return started.Task.Unwrap();
    }
}
