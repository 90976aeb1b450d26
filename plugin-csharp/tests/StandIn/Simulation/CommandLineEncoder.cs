using System.Diagnostics;
using System.Runtime.InteropServices;
using Newtonsoft.Json.Linq;
using YukkuriMovieMaker.Commons;
using YukkuriMovieMaker.Project;
using YukkuriMovieMaker.ViewModels;

namespace StandIn;

/// <summary>
/// <c>--encode PROJECT --output FILE</c>. user/encoder.json names the writer, a program that takes raw sound and
/// then raw frames, and a fault: short, missing, hang or error.
/// </summary>
static class CommandLineEncoder
{
    public const string Help = "YukkuriMovieMaker.exe --encode <project.ymmp> --output <file>";

    public static async Task<int> Run(MainViewModel main, string[] args)
    {
        string After(string flag) => args[Array.IndexOf(args, flag) + 1];
        var setup = JObject.Parse(File.ReadAllText(Path.Combine(AppDirectories.UserDirectory, "encoder.json")));
        var fault = (string?)setup["fault"];
        await main.Open(After("--encode"));
        if (fault == "hang")
            await Task.Delay(Timeout.Infinite);
        if (fault == "error")
            Console.Error.WriteLine("動画の出力に失敗しました");
        if (fault is "error" or "missing")
            return fault == "error" ? 1 : 0;
        var scene = new Scene(main.Model.Timeline, main.Model.Scenes, []);
        var (start, end) = SavedRange(scene.Timeline.Length);
        return Write(scene, start, fault == "short" ? (start + end) / 2 : end, setup["writer"]!.ToObject<string[]>()!, After("--output"));
    }

    /// <summary>The range of the last export is still in force.</summary>
    static (int Start, int End) SavedRange(int length)
    {
        var path = Path.Combine(AppDirectories.UserDirectory, "setting", AppVersion.Current.ToString(),
            "YukkuriMovieMaker.VideoFileWriter.VideoFileWriterSettings.json");
        if (!File.Exists(path))
            return (0, length);
        var settings = JObject.Parse(File.ReadAllText(path));
        int[] ends = [(int)settings["EncodeFrom"]!, (int)settings["EncodeTo"]!];
        return (Math.Clamp(ends.Min(), 0, length - 1), Math.Min(ends.Max(), length));
    }

    static int Write(Scene scene, int start, int end, string[] command, string output)
    {
        var mix = new Mix(scene.Timeline);
        var sound = new float[(long)(end - start) * mix.Hz / scene.FPS * 2];
        mix.Seek(scene.Timeline.VideoInfo.GetTimeFrom(start));
        for (int filled = 0, read = 1; read > 0; filled += read)
            read = mix.Read(sound, filled, sound.Length - filled);

        int[] format = [scene.Width, scene.Height, scene.FPS, mix.Hz, sound.Length];
        using var writer = Process.Start(
            new ProcessStartInfo(command[0], [.. command[1..], output, .. format.Select(number => $"{number}")]) { RedirectStandardInput = true })!;
        using (var pipe = writer.StandardInput.BaseStream)
        {
            pipe.Write(MemoryMarshal.AsBytes(sound.AsSpan()));
            var pixels = new byte[scene.Width * scene.Height * 4];
            for (var frame = start; frame < end; frame++)
            {
                Picture.Of(scene, frame, lipSync: true).Paint(pixels);
                pipe.Write(pixels);
            }
        }
        writer.WaitForExit();
        return writer.ExitCode;
    }
}
