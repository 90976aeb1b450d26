namespace Ymm4d.Bridge;

/// <summary>A failure that the daemon passes on: a stable code, then what happened and what to do.</summary>
internal sealed class BridgeException(string code, string message, object? details = null) : Exception(message)
{
    public const string BusyCode = "YMM4_BUSY";
    public const string DialogCode = "YMM4_DIALOG_OPEN";

    public string Code { get; } = code;

    public object? Details { get; } = details;

    /// <summary>The name, line or path that the message is about, for the daemon's wording in other languages.</summary>
    public string? Subject { get; init; }

    public static BridgeException Busy(string reason) => new(
        BusyCode, $"YMM4 is busy: {reason}. Wait until it responds, or restart it if it has hung.");

    /// <param name="started">Whether the request had begun to act when the dialog appeared.</param>
    public static BridgeException Dialog(string title, bool started = false) => new(
        DialogCode, $"YMM4 shows a dialog ({title}). Answer or close it in YMM4.", new { Dialog = title, started })
    { Subject = title };

    /// <summary>The message is only the reason, which the daemon puts into its own sentence.</summary>
    public static BridgeException Refused(string reason) => new("TIMELINE_CHANGED", reason);

    public static BridgeException Invalid(string message) => new("INVALID_ARGUMENT", message);

    public static BridgeException From(Exception error) => error as BridgeException ?? new(
        "YMM4_ERROR",
        $"YMM4 failed ({error.GetType().Name}: {error.Message}). Run `ymm4d selftest` if this happens again.");

    public object ToReply() => new { Code, Message, Details, Subject };
}
