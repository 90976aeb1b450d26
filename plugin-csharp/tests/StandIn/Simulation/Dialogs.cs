namespace StandIn;

/// <summary>A modal dialog. As in WPF, the UI thread goes on taking work while it is open.</summary>
static class Dialogs
{
    static TaskCompletionSource<bool>? answer;

    public static event EventHandler? Changed;

    public static string? Title { get; private set; }

    public static Task<bool> Show(string title)
    {
        (Title, answer) = (title, answer ?? new());
        Changed?.Invoke(null, EventArgs.Empty);
        return answer.Task;
    }

    public static void Close(bool accept)
    {
        var asked = answer ?? throw new InvalidOperationException("No dialog is open.");
        (Title, answer) = (null, null);
        Changed?.Invoke(null, EventArgs.Empty);
        asked.SetResult(accept);
    }
}
