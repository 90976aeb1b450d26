using Ymm4d.Bridge.Host;
using Ymm4d.Bridge.Project;

namespace Ymm4d.Bridge.Editing;

/// <param name="Since">The sequence number that the daemon's mirror has reached.</param>
/// <param name="Audio">Stored voices by reference, once asked for. Null for one that has to be spoken again.</param>
internal sealed record CommitRequest(
    string Id, string Epoch, string TimelineId, long? Since, Change[] Changes, Dictionary<string, byte[]?> Audio);

internal sealed record LengthRequest(string Epoch, string TimelineId, int Frames);

/// <summary>Applies a change set as one undo step or not at all, and remembers which ones it applied.</summary>
internal sealed class Commits(Workspace workspace, TypePolicy policy, Synthesiser synthesiser)
{
    // A larger commit trusts YMM4's notifications for the time since it read its items, to keep its turn short.
    private const int MostItemsToReadInTurn = 32;

    private readonly Ymm4 host = workspace.Host;

    public Task<(Status Status, TimelineDelta Delta, string?[] Handles)> CommitAsync(CommitRequest request) =>
        workspace.Ui.RunAsync(async () =>
        {
            host.Table.Require(Feature.Editing);
            var open = await workspace.RequireAsync(request.Epoch);
            var handles = Receipt(open, request) ?? await LandAsync(open, request);
            var (status, delta) = await workspace.SyncAsync(open, request.TimelineId, request.Since);
            return (status, delta, handles);
        });

    /// <summary>Whether the commit landed in this epoch. If it has not, it never will.</summary>
    public Task<bool> SettleAsync(string id) => workspace.Ui.RunAsync(async () =>
        await workspace.CurrentAsync() is { } open && !open.Receipts.TryAdd(id, null) && open.Receipts[id] is not null);

    public Task<object> SetLengthAsync(LengthRequest request) => workspace.Ui.RunAsync<object>(async () =>
    {
        host.Table.Require(Feature.Editing, Feature.TimelineLength);
        var open = await workspace.RequireAsync(request.Epoch);
        var timeline = TimelineOf(open, request.TimelineId).Timeline;
        open.Edit(() =>
        {
            host.History.Record.Call(open.History);
            host.Timeline.SettableLength.Set(timeline, request.Frames);
            host.History.Record.Call(open.History);
        });
        return new { Length = host.Timeline.Length.Get(timeline) };
    });

    private static string?[]? Receipt(Epoch open, CommitRequest request) =>
        open.Receipts.TryGetValue(request.Id, out var handles)
            ? handles ?? throw BridgeException.Refused("this attempt had already been given up")
            : null;

    /// <summary>YMM4 may record no undo step for a timeline that is not shown.</summary>
    private static TrackedTimeline TimelineOf(Epoch open, string id) =>
        open.Selected is { } shown && shown.Id == id
            ? shown
            : throw BridgeException.Refused("another timeline is selected");

    private static void TakeAudio(Epoch open, CommitRequest request)
    {
        foreach (var (reference, audio) in request.Audio.Where(each => each.Value is not null))
        {
            open.Audio.TryAdd(reference, audio!);
        }

        var needed = request.Changes.Select(change => HostJson.Text(change.Fields ?? [], HostJson.VoiceCache))
            .Where(reference => reference is { Length: > 0 }
                && !open.Audio.ContainsKey(reference) && !request.Audio.ContainsKey(reference))
            .Distinct().ToList();
        if (needed.Count > 0)
        {
            throw new BridgeException(
                "VOICE_AUDIO_NEEDED", "Send the commit again with this audio.", new { References = needed });
        }
    }

    private async Task<string?[]> LandAsync(Epoch open, CommitRequest request)
    {
        var timeline = TimelineOf(open, request.TimelineId);
        TakeAudio(open, request);
        var preparation = new Preparation(host, policy, synthesiser, open, timeline);
        var (steps, drawingHeld, applying) = (new List<Step>(), false, false);
        try
        {
            foreach (var change in request.Changes)
            {
                steps.Add(await preparation.PrepareAsync(change));
                await workspace.Ui.BreatheAsync();
            }

            await workspace.Drawing.WaitAsync();
            drawingHeld = true;
            await workspace.RequireAsync(request.Epoch);

            // From here on nothing awaits, so nobody else can edit between the checks and the record.
            if (Receipt(open, request) is { } landed)
            {
                return landed;
            }

            CheckUnchanged(TimelineOf(open, request.TimelineId), steps);
            CheckNoOverlap(timeline, steps);
            applying = true;
            var handles = new string?[steps.Count];
            open.Edit(() =>
            {
                Apply(open, timeline, steps);
                open.Receipts[request.Id] = handles;
            });
            steps.ConvertAll(step => step.After is null ? null : timeline.Find(step.After)?.Handle).CopyTo(handles);
            return handles;
        }
        catch (Exception) when (!applying)
        {
            preparation.ReturnVoices();
            throw;
        }
        finally
        {
            if (drawingHeld)
            {
                workspace.Drawing.Release();
            }
        }
    }

    private static void CheckUnchanged(TrackedTimeline timeline, List<Step> steps)
    {
        var seen = new HashSet<TrackedItem>();
        foreach (var step in steps.Where(step => step.Before is not null))
        {
            var before = step.Before!;
            var mustRead = steps.Count <= MostItemsToReadInTurn || timeline.IsStale(before);
            var isPresent = seen.Add(before) && timeline.Find(before.Handle) == before;
            if (!isPresent || (mustRead ? timeline.Read(before) : before.Text!).Stamp != step.Stamp)
            {
                throw BridgeException.Refused("an item was changed");
            }
        }
    }

    private void CheckNoOverlap(TrackedTimeline timeline, List<Step> steps)
    {
        var placed = steps.Where(step => step.Place is not null).Select(step => (
            Now: step.Place!.Value,
            Former: step.Before is null ? (Placement?)null : Placement.Of(host, step.Before.Item))).ToList();
        var fresh = placed.Where(each => each.Now != each.Former).Select(each => each.Now).ToList();
        if (fresh.Count == 0)
        {
            return;
        }

        var layers = fresh.Select(each => each.Layer).ToHashSet();
        var (start, end) = (fresh.Min(each => each.Start), fresh.Max(each => each.End));
        var leaving = steps.Select(step => step.Before).ToHashSet();
        var staying = timeline.Items
            .Where(each => layers.Contains(host.Item.Layer.Get<int>(each.Item)) && !leaving.Contains(each))
            .Select(each => Placement.Of(host, each.Item)).Where(place => place.Start < end && place.End > start);
        var nearby = placed.Concat(staying.Select(place => (place, (Placement?)place)));
        if (Placement.FirstNewOverlap(nearby) is { } overlap)
        {
            throw BridgeException.Refused($"items would overlap at frame {overlap.Start} on layer {overlap.Layer}");
        }
    }

    private void Apply(Epoch open, TrackedTimeline timeline, List<Step> steps)
    {
        // This closes whatever a person has pending, so that our step holds only our edit.
        host.History.Record.Call(open.History);
        var done = new Stack<Write>();
        var oldList = host.Timeline.Items.Get(timeline.Timeline);
        var bystanders = new Bystanders(host, open, steps);
        var written = steps.FindAll(step => step.Before is not null && step.Writes.Count > 0);
        try
        {
            var writes = steps.SelectMany(step => step.Writes).Concat(ListWrites(open, timeline.Timeline, steps));
            foreach (var write in writes)
            {
                done.Push(write);
                write.Apply();
            }

            host.Timeline.Refresh.Call(timeline.Timeline);
            if (bystanders.FirstChanged() is { } bystander)
            {
                throw new BridgeException("EDIT_VERIFY_FAILED", $"it also changed {bystander}");
            }

            host.History.Record.Call(open.History);
        }
        catch (Exception error)
        {
            Restore(open, timeline, done);
            var restored = host.Timeline.Items.Get(timeline.Timeline) == oldList && bystanders.FirstChanged() is null
                && written.All(step => open.Describe(step.Before!.Item).Stamp == step.Stamp);
            throw new BridgeException(
                (error as BridgeException)?.Code ?? "EDIT_FAILED",
                $"YMM4 refused the edit ({error.Message}). " + (restored
                    ? "It was taken back. Check the values, and that each character has a voice."
                    : "Part of it could not be taken back. Look at the timeline, and undo in YMM4 if need be."),
                new { OutcomeUnknown = !restored })
            { Subject = (error as BridgeException)?.Subject };
        }
        finally
        {
            foreach (var step in written)
            {
                timeline.MarkStale(step.Before!);
            }
        }
    }

    /// <summary>The writes to the timeline's own lists, if any item comes, goes or is swapped.</summary>
    private IEnumerable<Write> ListWrites(Epoch open, object timeline, List<Step> steps)
    {
        var swaps = new Dictionary<object, object?>(ReferenceEqualityComparer.Instance);
        foreach (var step in steps.Where(step => step.Before is not null && step.Before.Item != step.After))
        {
            swaps[step.Before!.Item] = step.After;
            if (step.After is not null)
            {
                open.HandOver(step.Before.Handle, step.After);
            }
        }

        var added = steps.Where(step => step.Before is null).Select(step => step.After).OfType<object>().ToList();
        if (swaps.Count + added.Count == 0)
        {
            yield break;
        }

        List<object> Swapped(IEnumerable<object> items) =>
            [.. items.Select(item => swaps.GetValueOrDefault(item, item)).OfType<object>()];
        var (list, selection) = (host.Timeline.Items, host.Timeline.SelectedItems);
        var selected = selection.Exists ? selection.GetAll(timeline).ToList() : [];
        var (oldList, items) = (list.Get(timeline), Swapped(list.GetAll(timeline)));
        items.AddRange(added);
        yield return new(
            () =>
            {
                list.SetAll(timeline, items);
                if (!list.GetAll(timeline).SequenceEqual(items, ReferenceEqualityComparer.Instance))
                {
                    throw new BridgeException("EDIT_VERIFY_FAILED", "the timeline did not take the new items");
                }
            },
            () => list.Set(timeline, oldList));
        if (selected.Any(swaps.ContainsKey))
        {
            yield return new(
                () => selection.SetAll(timeline, Swapped(selected)), () => selection.SetAll(timeline, selected));
        }
    }

    /// <summary>YMM4 has no way to abort a step, so the old values are written back.</summary>
    private void Restore(Epoch open, TrackedTimeline timeline, Stack<Write> done)
    {
        foreach (var write in done)
        {
            Attempt(write.Restore);
        }

        Attempt(() => host.Timeline.Refresh.Call(timeline.Timeline));
        Attempt(() => host.History.Record.Call(open.History));
    }

    private static void Attempt(Action action)
    {
        try
        {
            action();
        }
        catch (Exception)
        {
            // The write that failed may fail again. The others must still be taken back.
        }
    }
}
