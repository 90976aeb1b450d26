using System.Text.Json.Serialization;
using Ymm4d.Bridge.Host;
using Ymm4d.Bridge.Http;

namespace Ymm4d.Bridge.Project;

internal sealed record ItemRow(string Handle, long Version, ItemText Text);

/// <summary>What changed on a timeline since a sequence number, or with <paramref name="Full"/> all of it.</summary>
internal sealed record TimelineDelta(
    string Id, long Sequence, bool Full, int Length, object Settings, List<string> Removed,
    [property: JsonIgnore] ItemRow[] Items);

/// <summary>
/// Follows one timeline, so that only the items that changed are serialised and sent. UI thread only.
/// </summary>
internal sealed class TrackedTimeline : IDisposable
{
    private readonly Ymm4 host;
    private readonly Epoch epoch;
    private readonly Subscriptions subscriptions = new();
    private readonly Dictionary<object, TrackedItem> byObject = new(ReferenceEqualityComparer.Instance);
    private readonly Dictionary<string, TrackedItem> byHandle = [];
    private readonly HashSet<TrackedItem> stale = [];
    private readonly List<(long Sequence, string Handle)> log = [];
    private long logStart;
    private object? itemList;
    private volatile bool allStale;
    private (int Length, RawJson? Video, RawJson? Layers) header;

    public TrackedTimeline(Ymm4 host, Epoch epoch, object timeline)
    {
        (this.host, this.epoch, Timeline) = (host, epoch, timeline);
        HostId = epoch.HostIdOf(timeline);
        logStart = epoch.NextSequence();
        subscriptions.Add(timeline, name =>
        {
            // CurrentFrame changes all through playback.
            if (name != "CurrentFrame")
            {
                epoch.Wake();
            }
        });
        subscriptions.Add(host.Timeline.Edited, timeline, epoch.NoteEditOfUnknownItem);
    }

    public object Timeline { get; }

    public string HostId { get; }

    public string Id => HostId == epoch.InventedId ? "" : HostId;

    public object VideoInfo => host.Timeline.VideoInfo.Get(Timeline)!;

    public IReadOnlyCollection<TrackedItem> Items => byHandle.Values;

    public TrackedItem? Find(string handle) => byHandle.GetValueOrDefault(handle);

    public TrackedItem? Find(object item) => byObject.GetValueOrDefault(item);

    /// <summary>Notes items that came or went, and the timeline's own settings. True if any changed.</summary>
    public bool Reconcile()
    {
        var layers = host.Timeline.LayerSettings.Get(Timeline);
        var before = header;
        header = (host.Timeline.Length.Get<int>(Timeline), epoch.Json.Write(VideoInfo), epoch.Json.Write(layers!));
        var changed = before.Length != header.Length
            || !header.Video.SameAs(before.Video) || !header.Layers.SameAs(before.Layers);
        if (allStale)
        {
            allStale = false;
            stale.UnionWith(Items);
        }

        return ReconcileItems() || changed;
    }

    /// <summary>May be called on any thread.</summary>
    public void MarkAllStale() => allStale = true;

    public void MarkStale(TrackedItem item)
    {
        if (Find(item.Handle) == item)
        {
            stale.Add(item);
        }
    }

    public bool IsStale(TrackedItem item) => stale.Contains(item);

    public TrackedItem[] StaleItems() => [.. stale];

    /// <summary>Serialises the item as it is now. A change that nothing had announced is counted here.</summary>
    public ItemText Read(TrackedItem item)
    {
        var text = epoch.Describe(item.Item);
        var announced = stale.Remove(item);
        if (!text.Json.SameAs(item.Text?.Json))
        {
            item.Text = text;
            item.Version = Log(item.Handle);
            if (!announced)
            {
                epoch.Count();
            }
        }

        return text;
    }

    /// <summary>No item may be stale.</summary>
    public TimelineDelta Since(long? sequence)
    {
        var full = sequence is null || sequence < logStart;
        var unseen = log.FindLastIndex(entry => entry.Sequence <= sequence) + 1;
        var handles = full
            ? host.Timeline.Items.GetAll(Timeline).Select(item => byObject[item].Handle).Distinct().ToList()
            : [.. log[unseen..].Select(entry => entry.Handle).Distinct()];
        var rows = handles.Select(Find).OfType<TrackedItem>()
            .Select(item => new ItemRow(item.Handle, item.Version, item.Text!));
        return new(
            Id,
            epoch.NextSequence(),
            full,
            header.Length,
            new Dictionary<string, RawJson?> { ["VideoInfo"] = header.Video, ["LayerSettings"] = header.Layers },
            handles.FindAll(handle => Find(handle) is null),
            [.. rows]);
    }

    public void Dispose()
    {
        subscriptions.Dispose();
        foreach (var item in Items)
        {
            item.Subscriptions.Dispose();
        }
    }

    private bool ReconcileItems()
    {
        // The list is immutable, so the same list means the same items.
        var list = host.Timeline.Items.Get(Timeline);
        if (ReferenceEquals(list, itemList))
        {
            return false;
        }

        itemList = list;
        var present = new HashSet<object>(byObject.Count, ReferenceEqualityComparer.Instance);
        var arrived = host.Timeline.Items.GetAll(Timeline)
            .Where(item => present.Add(item) && !byObject.ContainsKey(item)).ToList();
        var left = present.Count - arrived.Count == byObject.Count
            ? []
            : Items.Where(each => !present.Contains(each.Item)).ToList();
        left.ForEach(Forget);
        arrived.ForEach(Follow);
        return left.Count + arrived.Count > 0;
    }

    private void Follow(object item)
    {
        var tracked = new TrackedItem(item, epoch.HandleOf(item, byHandle.ContainsKey), this);
        byObject[item] = byHandle[tracked.Handle] = tracked;
        stale.Add(tracked);
        tracked.Subscriptions.Add(item, _ => epoch.NoteTouched(tracked));
        tracked.Subscriptions.Add(host.Item.Edited, item, () => epoch.NoteTouched(tracked));
    }

    private void Forget(TrackedItem item)
    {
        item.Subscriptions.Dispose();
        byObject.Remove(item.Item);
        byHandle.Remove(item.Handle);
        stale.Remove(item);
        Log(item.Handle);
    }

    private long Log(string handle)
    {
        // Whoever is further behind than the log reaches gets the whole timeline.
        if (log.Count > (4 * byHandle.Count) + 4096)
        {
            logStart = log[(log.Count / 2) - 1].Sequence;
            log.RemoveRange(0, log.Count / 2);
        }

        log.Add((epoch.NextSequence(), handle));
        return log[^1].Sequence;
    }
}
