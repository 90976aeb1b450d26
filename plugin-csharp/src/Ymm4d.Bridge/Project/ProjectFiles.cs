using System.Text.Json;
using Ymm4d.Bridge.Host;

namespace Ymm4d.Bridge.Project;

/// <param name="DiscardTo">Where unsaved edits go. YMM4 would otherwise stop and ask about them.</param>
internal sealed record OpenRequest(string Path, string DiscardTo);

internal sealed record SaveRequest(string Epoch, string Path);

/// <summary>Opens and saves projects.</summary>
internal sealed class ProjectFiles(Workspace workspace)
{
    private static readonly TimeSpan Recheck = TimeSpan.FromMilliseconds(20);
    private static readonly TimeSpan LongestOpen = TimeSpan.FromSeconds(60);
    private static readonly TimeSpan LongestSave = TimeSpan.FromSeconds(3);

    private readonly Ymm4 host = workspace.Host;

    // An open that a dialog cut short. Asking again must join it, or the same dialog would come back for ever.
    private (string Path, Task<Epoch> Loaded)? unanswered;

    public static bool IsSamePath(string? first, string second) => !string.IsNullOrEmpty(first) && string.Equals(
        Path.GetFullPath(first),
        Path.GetFullPath(second),
        OperatingSystem.IsWindows() ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal);

    public async Task<object?> OpenAsync(OpenRequest request)
    {
        host.Table.Require(Feature.Projects);
        await CheckIsProjectAsync(request.Path);
        await workspace.Ui.RunAsync(async () =>
        {
            var open = await workspace.CurrentAsync();
            var main = workspace.Main ?? throw BridgeException.Busy("it is still starting");
            var joins = unanswered is var (path, loaded) && path == request.Path
                && (!loaded.IsCompleted
                    || (loaded.IsCompletedSuccessfully && await loaded == open && !IsUnsaved(open!)));
            var loading = joins ? unanswered!.Value.Loaded : LoadAsync(main, open, request);
            unanswered = (request.Path, loading);
            return await loading;
        });
        unanswered = null;
        return null;
    }

    public Task<object?> SaveAsync(SaveRequest request) => workspace.Ui.RunAsync<object?>(async () =>
    {
        host.Table.Require(Feature.Projects);
        await SaveAsync(await workspace.RequireAsync(request.Epoch), request.Path);
        return null;
    });

    /// <summary>YMM4 answers a file that it cannot read with a dialog, after giving up the open project.</summary>
    private static async Task CheckIsProjectAsync(string path)
    {
        if (!File.Exists(path))
        {
            throw new BridgeException("FILE_NOT_FOUND", $"There is no file {path}. Check the path.")
            { Subject = path };
        }

        try
        {
            await using var file = File.OpenRead(path);
            using var project = await JsonDocument.ParseAsync(
                file, new() { MaxDepth = 256, AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip });
            if (!project.RootElement.TryGetProperty("Timelines", out _)
                && !project.RootElement.TryGetProperty("Timeline", out _))
            {
                throw new JsonException("It has no timeline.");
            }
        }
        catch (Exception error) when (error is JsonException or InvalidOperationException)
        {
            throw new BridgeException(
                "PROJECT_INVALID",
                $"{path} is not a YMM4 project, or is damaged. Open a backup of it. {error.Message}")
            { Subject = path };
        }
    }

    private bool IsUnsaved(Epoch open) => !host.Main.IsSaved.Get<bool>(open.Main);

    /// <param name="open">Null in a YMM4 that has started with no timeline.</param>
    private async Task<Epoch> LoadAsync(object main, Epoch? open, OpenRequest request)
    {
        var kept = "";
        if (open is not null && (IsUnsaved(open) || open.HasUnsavedEdits == true))
        {
            Directory.CreateDirectory(Path.GetDirectoryName(request.DiscardTo)!);
            open = await SaveAsync(open, request.DiscardTo);
            kept = $" The project that was open is saved as {request.DiscardTo}.";
        }

        var old = open?.Timelines.Select(each => (each.Timeline, each.HostId)).ToList() ?? [];
        await host.Main.Open.CallAsync(main, request.Path);
        return await WaitForAsync(
            now => IsSamePath(now.Path, request.Path)
                && !now.Timelines.Any(each => old.Contains((each.Timeline, each.HostId))),
            LongestOpen)
            ?? throw new BridgeException(
                "OPEN_FAILED", $"YMM4 did not open {request.Path}. Open it in YMM4 to see why.{kept}")
            { Subject = request.Path };
    }

    private async Task<Epoch> SaveAsync(Epoch open, string path)
    {
        // FAT keeps file times to two seconds. A network drive has its own clock, so a new time counts too.
        var (recent, before) = (DateTime.UtcNow.AddSeconds(-2), File.GetLastWriteTimeUtc(path));
        workspace.SavesAs.ExpectOwn(open, path);
        await host.Main.Save.CallAsync(open.Main, path);
        var saved = await WaitForAsync(
            now => IsSamePath(now.Path, path) && !IsUnsaved(now) && File.Exists(path)
                && File.GetLastWriteTimeUtc(path) is var written && (written != before || written >= recent),
            LongestSave)
            ?? throw new BridgeException(
                "SAVE_FAILED",
                $"YMM4 did not save {path}. Check that the folder exists and may be written, then try again.")
            { Subject = path };
        saved.NoteSaved();
        return saved;
    }

    /// <summary>
    /// YMM4 has no signal for the end of a load or save. Time spent busy or in a dialog does not count.
    /// </summary>
    private async Task<Epoch?> WaitForAsync(Func<Epoch, bool> isDone, TimeSpan longest)
    {
        for (var waited = TimeSpan.Zero; waited < longest; await Task.Delay(Recheck))
        {
            try
            {
                if (await workspace.CurrentAsync() is { } open && isDone(open))
                {
                    return open;
                }

                waited += Recheck;
            }
            catch (BridgeException error) when (error.Code is BridgeException.BusyCode or BridgeException.DialogCode)
            {
                await Task.Delay(Recheck * 4);
            }
        }

        return null;
    }
}
