using System.Runtime.InteropServices;
using Ymm4d.Bridge;

namespace Ymm4d.Plugin;

/// <summary>
/// Asks Windows about dialogs without sending a message, so that it works while the UI thread does not.
/// </summary>
internal static class NativeDialogs
{
    private const string MessageBoxClass = "#32770";

    private delegate bool WindowVisitor(nint window, nint state);

    /// <summary>The window that keeps the main one disabled, or a message box that was shown with no owner.</summary>
    public static string? TitleOver(nint mainWindow)
    {
        if (!IsWindow(mainWindow))
        {
            return null;
        }

        var blocked = !IsWindowEnabled(mainWindow);
        string? title = null;
        EnumThreadWindows(GetWindowThreadProcessId(mainWindow, 0), Visit, 0);
        return title is { Length: > 0 } ? title : blocked || title is not null ? IHostShell.Untitled : null;

        bool Visit(nint window, nint state)
        {
            if (IsWindowVisible(window) && IsWindowEnabled(window)
                && (blocked || Text(GetClassNameW, window) == MessageBoxClass))
            {
                title = Text(InternalGetWindowText, window);
            }

            return string.IsNullOrEmpty(title);
        }
    }

    private static string Text(Func<nint, char[], int, int> read, nint window)
    {
        var buffer = new char[256];
        return new(buffer, 0, read(window, buffer, buffer.Length));
    }

    [DllImport("user32")]
    private static extern bool IsWindow(nint window);

    [DllImport("user32")]
    private static extern bool IsWindowEnabled(nint window);

    [DllImport("user32")]
    private static extern bool IsWindowVisible(nint window);

    [DllImport("user32")]
    private static extern uint GetWindowThreadProcessId(nint window, nint processId);

    [DllImport("user32")]
    private static extern bool EnumThreadWindows(uint thread, WindowVisitor visit, nint state);

    [DllImport("user32", CharSet = CharSet.Unicode, ExactSpelling = true)]
    private static extern int GetClassNameW(nint window, [Out] char[] buffer, int length);

    [DllImport("user32", CharSet = CharSet.Unicode, ExactSpelling = true)]
    private static extern int InternalGetWindowText(nint window, [Out] char[] buffer, int length);
}
