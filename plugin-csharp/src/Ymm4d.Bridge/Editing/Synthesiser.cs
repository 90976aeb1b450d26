using System.ComponentModel;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Threading.Channels;
using Ymm4d.Bridge.Host;
using Ymm4d.Bridge.Http;
using Ymm4d.Bridge.Project;

namespace Ymm4d.Bridge.Editing;

internal sealed record VoiceSpec(
    string Character, string Text, string? SpokenText, string? Reading, int? Speed, Fields? Parameter = null);

internal sealed record VoicesRequest(VoiceSpec[] Voices);

/// <summary>
/// Makes voices on the UI thread and one at a time: some engines are silent elsewhere, or crash YMM4.
/// </summary>
internal sealed class Synthesiser(Workspace workspace, TypePolicy policy)
{
    private static readonly TimeSpan LongestWaitForTurn = TimeSpan.FromSeconds(120);
    private static readonly TimeSpan LongestWaitForSound = TimeSpan.FromSeconds(20);

    // Voices from a fast engine go out together, which saves both sides a wake-up for each.
    private static readonly TimeSpan Gathering = TimeSpan.FromMilliseconds(25);

    private readonly Ymm4.VoiceMembers voice = workspace.Host.Voice;
    private readonly SemaphoreSlim turn = new(1);

    private sealed record Made(ItemText Text, byte[]? Audio);

    /// <summary>Streams the voices as they are made, and stops when the daemon no longer reads.</summary>
    public async Task<object?> StreamAsync(VoicesRequest request, Exchange exchange)
    {
        workspace.Host.Table.Require(Feature.Voices, Feature.Characters, Feature.Editing);
        var made = Channel.CreateUnbounded<Made>();
        var shortener = new Shortener();
        var making = workspace.WithProjectAsync(open => MakeAllAsync(open, request.Voices, made.Writer));
        _ = making.ContinueWith(done => made.Writer.TryComplete(done.Exception?.InnerException), TaskScheduler.Default);
        try
        {
            while (await made.Reader.WaitToReadAsync())
            {
                var voices = new List<object>();
                while (made.Reader.TryRead(out var one))
                {
                    var (data, whole) = shortener.Shorten(one.Text);
                    voices.Add(new { data, whole, one.Audio });
                }

                await exchange.SendJsonAsync(new { voices });
                await Task.WhenAny(making, Task.Delay(Gathering));
            }
        }
        finally
        {
            made.Writer.TryComplete();
        }

        return null;
    }

    /// <summary>
    /// UI thread. A voice sounds as its temporary file. One built from JSON, or whose file was cleaned away while it
    /// waited, has none until its cache is unpacked or it is spoken again.
    /// </summary>
    public async Task RestoreSoundAsync(object item)
    {
        workspace.Host.Table.Require(Feature.Voices);
        var reading = voice.Hatsuon.Get<string?>(item);

        // A custom voice's reading is the path of the user's own file, which nothing here could make again.
        bool HasSound() => voice.FilePath.Get<string?>(item) is var file
            && (file == reading || File.Exists(file)) && HasLength(item);
        if (string.IsNullOrWhiteSpace(reading) || HasSound())
        {
            return;
        }

        var length = workspace.Host.Item.Length.Get(item);
        if (voice.UnpackCache.Exists && voice.Cache.Get(item) is byte[] { Length: > 0 })
        {
            await voice.UnpackCache.CallAsync(item);
        }

        if (!HasSound())
        {
            await SpeakAsync(item, () => voice.Synthesise.CallAsync(item), HasSound);
        }

        workspace.Host.Item.Length.Set(item, length);
    }

    private bool HasLength(object item) => voice.Length.Get<TimeSpan>(item) > TimeSpan.Zero;

    private async Task<bool> MakeAllAsync(Epoch open, VoiceSpec[] specs, ChannelWriter<Made> made)
    {
        // Lengths are in this timeline's frames, whatever YMM4 shows by the end.
        var video = open.Timeline(null).VideoInfo;
        foreach (var spec in specs)
        {
            if (open.HasEnded)
            {
                throw BridgeException.Busy("it changed projects while voices were made");
            }

            if (!made.TryWrite(await MakeAsync(open, video, spec)))
            {
                return false;
            }

            await workspace.Ui.BreatheAsync();
        }

        return true;
    }

    private async Task<Made> MakeAsync(Epoch open, object video, VoiceSpec spec)
    {
        var host = workspace.Host;
        var item = new Cast(host, open).NewItem(voice.Type.Name, spec.Character)!;
        await SpeakAsync(item, () => EditAsync(open, item, spec), () => HasLength(item));
        host.Item.SetFps.Call(item, host.Timeline.Fps.Get(video));
        VoiceLength.Fit(host, open, item, video);
        var text = open.Describe(item);
        open.Voices.Add(new(item, text.Fields()));
        return new(text, text.AudioReference is { } reference ? open.Audio[reference] : null);
    }

    /// <summary>The steps of YMM4's own script editor. Ending the edit should synthesise.</summary>
    private async Task EditAsync(Epoch open, object item, VoiceSpec spec)
    {
        workspace.Host.Item.BeginEdit.Call(item);
        if (spec.Parameter is { } given)
        {
            var type = policy.Check(given, voice.Parameter.ValueType, open.Json.HasWritten);
            voice.Parameter.Set(item, open.Json.Load(type, given));
        }

        if (spec.Speed is { } speed)
        {
            SetSpeed(open, item, speed);
        }

        voice.Serif.Set(item, spec.SpokenText ?? spec.Text);
        voice.Hatsuon.Set(item, spec.Reading ?? spec.SpokenText ?? spec.Text);
        if (spec.Reading is null)
        {
            await voice.DeriveReading.CallAsync(item);
        }

        voice.Serif.Set(item, spec.Text);
        await workspace.Host.Item.EndEdit.CallAsync(item);
        if (!HasLength(item))
        {
            await voice.Synthesise.CallAsync(item);
        }
    }

    private void SetSpeed(Epoch open, object item, int speed)
    {
        // A copy, in case the item shares its character's parameter. Each engine has its own type.
        var parameter = voice.Parameter.Get(item) is { } own ? open.Json.Clone(own) : null;
        var property = parameter?.GetType().GetProperty("Speed") ?? throw BridgeException.Invalid(
            "That character's voice engine has no Speed. Leave the speed out, or set PlaybackRate on the item.");

        // Most engines count in percent, but one whose normal speed is 1 takes a factor.
        var perUnit = property.GetCustomAttribute<DefaultValueAttribute>()?.Value is 1.0 or 1f ? 100.0 : 1.0;
        var value = Convert.ChangeType(speed / perUnit, property.PropertyType, CultureInfo.InvariantCulture);
        property.SetValue(parameter, value);
        voice.Parameter.Set(item, parameter);
    }

    private async Task SpeakAsync(object item, Func<Task> speak, Func<bool> hasSound)
    {
        if (!await turn.WaitAsync(LongestWaitForTurn))
        {
            throw BridgeException.Busy("its voice engine has not finished an earlier line");
        }

        try
        {
            await speak();
            var start = Stopwatch.GetTimestamp();
            while (!hasSound())
            {
                var complaint = (item as INotifyDataErrorInfo)?.GetErrors("Hatsuon")?.Cast<object>().FirstOrDefault();
                if (complaint is not null || string.IsNullOrWhiteSpace(voice.Hatsuon.Get<string?>(item))
                    || Stopwatch.GetElapsedTime(start) > LongestWaitForSound)
                {
                    throw Silent(item, complaint?.ToString());
                }

                await Task.Delay(20);
            }
        }
        catch (Exception error) when (error is not BridgeException)
        {
            throw Silent(item, error.Message);
        }
        finally
        {
            turn.Release();
        }
    }

    private BridgeException Silent(object item, string? reason) => new(
        "VOICE_LENGTH_UNKNOWN",
        $"YMM4 made no sound for \"{voice.Serif.Get(item)}\"{(reason is null ? "" : $" ({reason})")}. Check that the "
        + "line has something to read out, and that the character's voice engine is installed and running.")
    { Subject = $"{voice.Serif.Get(item)}" };
}
