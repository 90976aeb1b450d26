namespace Ymm4d.Bridge;

/// <summary>All that the bridge needs from WPF, which it does not reference.</summary>
public interface IHostShell
{
    /// <summary>The title while the main window is disabled by something that has none.</summary>
    const string Untitled = "untitled";

    /// <summary>A modal window opened or closed.</summary>
    event EventHandler? DialogsChanged;

    SynchronizationContext UiThread { get; }

    /// <summary>Read on the UI thread. Null until the main window exists.</summary>
    object? MainViewModel { get; }

    /// <summary>The title of the modal window that is open, if any. Read on any thread; never blocks.</summary>
    string? DialogTitle { get; }

    /// <summary>Asks one of YMM4's routed commands, with the main window as its target.</summary>
    bool CanExecute(object command, object? parameter);

    void Execute(object command, object? parameter);

    /// <summary>Copies a rendered bitmap as Bgra32, without row padding, into <c>allocate(width, height)</c>.</summary>
    void CopyPixels(object bitmap, Func<int, int, byte[]> allocate);

    /// <summary>Frees what making bitmaps has tied to the calling thread, which is about to end.</summary>
    void ReleaseThread()
    {
    }
}
