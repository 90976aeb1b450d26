using Ymm4d.Bridge.Host;

namespace Ymm4d.Bridge.Project;

/// <summary>An item on a timeline, and its JSON as last read.</summary>
internal sealed class TrackedItem(object item, string handle, TrackedTimeline timeline)
{
    public object Item { get; } = item;

    public string Handle { get; } = handle;

    public TrackedTimeline Timeline { get; } = timeline;

    public Subscriptions Subscriptions { get; } = new();

    public ItemText? Text { get; set; }

    /// <summary>The epoch's sequence number when <see cref="Text"/> last changed.</summary>
    public long Version { get; set; }
}
