using System.Text;
using Newtonsoft.Json;
using YukkuriMovieMaker.Commons;
using YukkuriMovieMaker.Project;

namespace StandIn;

/// <summary>Instant, deterministic voices at AquesTalk's measured pace.</summary>
static class VoiceEngine
{
    const double SecondsPerKana = 0.134;
    const string Kana = "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめも";
    static readonly string Folder = Directory.CreateDirectory(Path.Combine(AppDirectories.UserDirectory, "temp")).FullName;

    // Unbuffered, so that it survives a kill.
    static readonly FileStream Log = new(
        Path.Combine(AppDirectories.UserDirectory, "syntheses.jsonl"), FileMode.Append, FileAccess.Write, FileShare.ReadWrite, 0);

    /// <summary>Control tags are dropped, and each kanji becomes two arbitrary kana.</summary>
    public static string Read(string serif)
    {
        var reading = new StringBuilder();
        var inTag = false;
        foreach (var letter in serif)
        {
            if (letter is '<' or '>')
                inTag = letter == '<';
            else if (!inTag && letter is >= '一' and <= '鿿')
                reading.Append(Kana[letter % Kana.Length]).Append(Kana[letter / Kana.Length % Kana.Length]);
            else if (!inTag && !char.IsWhiteSpace(letter))
                reading.Append(letter is >= 'ァ' and <= 'ヶ' ? (char)(letter - 'ァ' + 'ぁ') : letter);
        }
        return reading.ToString();
    }

    /// <summary>No audio off the UI thread or without a speaker.</summary>
    public static async Task<Wave?> Speak(Character? character, string serif, string reading, int speed)
    {
        if (!Ui.IsCurrent || character?.Voice is null || !Switches.Current.VoiceEngine)
            return null;
        await Task.Yield();
        await Faults.Pass("voice");
        Log.Write(Encoding.UTF8.GetBytes(JsonConvert.SerializeObject(new { character = character.Name, serif, reading, speed }) + "\n"));
        var spoken = Math.Max(1, reading.Count(letter => letter is not ('/' or '_' or '\'')));
        return Wave.Tone(character.Name + reading, spoken * SecondsPerKana * 100 / speed);
    }

    public static string WriteTemporaryFile(Wave wave)
    {
        var path = Path.Combine(Folder, $"{Guid.NewGuid():N}.wav");
        wave.PassOffAs(path);
        return path;
    }
}
